package io.dmutex.peer.internal.net;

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

/** A connection to a peer that is in. It gathers what one turn of the loop sends into one write. */
final class Connection extends SimpleChannelInboundHandler<ByteBuf> {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int LARGEST_BATCH = 64 * 1024;

  /**
   * More than a link's window of the longest messages, so only a peer that stops reading has it.
   */
  private static final int MOST_UNSENT = 8 * 1024 * 1024;

  /** The transport. */
  interface Owner {
    void received(Connection connection, Message message);

    void readAll();

    void closed(Connection connection);
  }

  final int peer;
  final boolean dialled;
  private final Channel channel;
  private final int slots;
  private final Owner owner;
  private @Nullable ByteBuf batch;
  private long readAt = System.nanoTime();
  private boolean closing;

  Connection(Channel channel, int peer, boolean dialled, int slots, Owner owner) {
    this.channel = channel;
    this.peer = peer;
    this.dialled = dialled;
    this.slots = slots;
    this.owner = owner;
  }

  void start() {
    channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(MOST_UNSENT, MOST_UNSENT));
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
    int size = Wire.write(message, batch);
    if (batch.readableBytes() >= LARGEST_BATCH) {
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

  /** Closes at once. Closing past TLS, which would wait for a peer that does not read. */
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
      owner.received(this, Wire.read(frame, slots));
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    readAt = System.nanoTime();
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
