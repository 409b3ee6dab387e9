package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;

/**
 * The wire format. A frame is a four-byte length, a tag, and the fields of that tag's message.
 *
 * <p>A reader skips bytes after the fields that it knows, and messages whose tag it does not know.
 * So a later release can append fields and add messages within this version.
 */
public final class Wire {
  /** A later release's message. Nobody acts on it, but a link counts it as delivered. */
  public record Unknown(long tag) implements Message {}

  /** Peers refuse each other unless this is the same. */
  public static final int VERSION = 2;

  /** The most bytes in a hold's id. */
  public static final int MAX_HOLD_ID = 64;

  /** The most bytes in a frame. The longest list of the longest names fits. */
  public static final int MAX_FRAME = 32 * 1024;

  /** The bytes of a frame's length. */
  public static final int LENGTH_FIELD = Integer.BYTES;

  private Wire() {}

  /** Returns a handler that passes on whole frames, less their length, and fails on a long one. */
  public static ChannelHandler newFramer() {
    return new LengthFieldBasedFrameDecoder(MAX_FRAME, 0, LENGTH_FIELD, 0, LENGTH_FIELD);
  }

  /** Appends a frame. */
  public static void write(Message message, ByteBuf buffer) {
    int start = buffer.writerIndex();
    Frames.CATALOG.write(new FieldWriter(buffer.writeInt(0)), message);
    buffer.setInt(start, buffer.writerIndex() - start - LENGTH_FIELD);
  }

  /** Returns a frame's bytes. */
  public static byte[] bytesOf(Message message) {
    ByteBuf buffer = Unpooled.buffer();
    write(message, buffer);
    byte[] bytes = ByteBufUtil.getBytes(buffer);
    buffer.release();
    return bytes;
  }

  /**
   * Reads what the framer passed on.
   *
   * @param members how many slots the group has
   * @throws CorruptedFrameException if it does not begin with a whole message
   */
  public static Message read(ByteBuf frame, int members) {
    return Frames.CATALOG.read(new FieldReader(frame, members));
  }
}
