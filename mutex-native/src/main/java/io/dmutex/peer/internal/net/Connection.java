package io.dmutex.peer.internal.net;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.wire.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection after its handshake. All frames sent in one turn of the loop go in one write. */
final class Connection extends SimpleChannelInboundHandler<ByteBuf> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int MAX_BATCH = 64 * 1024;

  /**
   * More than a link's window of the longest messages, so only a peer that stops reading has it.
   */
  private static final int MAX_UNSENT = 8 * 1024 * 1024;

  /** The transport. */
  interface Owner {
    void received(Connection connection, Message message);

    void readAll();

    void closed(Connection connection);
  }

  final int peer;
  final boolean dialled;
  private final Channel channel;
  private final FrameAuthenticator outgoing;
  private final FrameAuthenticator incoming;
  private final int slots;
  private final Clock clock;
  private final Owner owner;
  private @Nullable ByteBuf batch;
  private long readAt;
  private boolean closing;

  Connection(Handshake.Agreement agreement, int peer, int slots, Clock clock, Owner owner) {
    channel = agreement.channel();
    dialled = agreement.dialled();
    outgoing = agreement.outgoing();
    incoming = agreement.incoming();
    this.peer = peer;
    this.slots = slots;
    this.clock = clock;
    this.owner = owner;
    readAt = clock.now();
  }

  void start() {
    channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(MAX_UNSENT, MAX_UNSENT));
    // Netty would read 16 buffers in a turn, and a flood on one link would delay the heartbeats.
    channel
        .config()
        .<MaxMessagesRecvByteBufAllocator>getRecvByteBufAllocator()
        .maxMessagesPerRead(1);
    channel.pipeline().addLast(this);
  }

  boolean hasUnflushed() {
    return batch != null;
  }

  /** Adds a frame to the next write, and returns its size. */
  int write(Message message) {
    if (batch == null) {
      batch = channel.alloc().ioBuffer();
    }
    int start = batch.writerIndex();
    Wire.write(message, batch);
    outgoing.sign(batch, start);
    int size = batch.writerIndex() - start;
    if (batch.readableBytes() >= MAX_BATCH) {
      flush();
    }
    return size;
  }

  void flush() {
    ByteBuf bytes = batch;
    batch = null;
    if (bytes == null) {
      return;
    }
    if (channel.isWritable()) {
      channel.writeAndFlush(bytes, channel.voidPromise());
    } else {
      bytes.release();
      close();
    }
  }

  boolean isOpen() {
    return !closing;
  }

  long silentFor(long now) {
    return now - readAt;
  }

  /**
   * Closes at once. It bypasses the TLS handler, which would wait for a peer that does not read.
   */
  void close() {
    closing = true;
    channel.pipeline().firstContext().close();
  }

  /** Lets the peer close, since closing with bytes unread could reset away the last ones sent. */
  ChannelFuture finish() {
    flush();
    closing = true;
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(written -> ((DuplexChannel) channel).shutdownOutput());
    return channel.closeFuture();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    if (!closing) {
      owner.received(this, Wire.read(incoming.check(frame), slots));
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    readAt = clock.now();
    owner.readAll();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    closing = true;
    owner.closed(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof IOException || closing) {
      LOG.debug("The connection with {} broke", channel.remoteAddress(), cause);
    } else if (cause instanceof DecoderException) {
      LOG.warn("Closing the connection with {}: {}", channel.remoteAddress(), cause.getMessage());
    } else {
      LOG.error("Could not handle a message from {}", channel.remoteAddress(), cause);
    }
    close();
  }
}
