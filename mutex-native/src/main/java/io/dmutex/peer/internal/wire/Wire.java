package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;

/** The wire format. A frame is a four-byte length, a tag, and the fields of that tag's message. */
public final class Wire {
  /** Peers refuse each other unless this is the same. */
  public static final int VERSION = 1;

  /** The longest list. */
  public static final int MOST_MEMBERS = 64;

  /** The most bytes in a hold's id. */
  public static final int LONGEST_HOLD_ID = 64;

  /** The most bytes in a frame. The longest list of the longest names fits. */
  public static final int LONGEST_FRAME = 32 * 1024;

  private static final int LENGTH_FIELD = Integer.BYTES;

  private Wire() {}

  /** Returns a handler that passes on whole frames, less their length, and fails on a long one. */
  public static ChannelHandler newFramer() {
    return new LengthFieldBasedFrameDecoder(LONGEST_FRAME, 0, LENGTH_FIELD, 0, LENGTH_FIELD);
  }

  /** Appends a frame, and returns its size. */
  public static int write(Message message, ByteBuf buffer) {
    int start = buffer.writerIndex();
    Frames.CATALOG.write(new FieldWriter(buffer.writeInt(0)), message);
    int size = buffer.writerIndex() - start;
    buffer.setInt(start, size - LENGTH_FIELD);
    return size;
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
   * @throws CorruptedFrameException if it is anything but exactly one message
   */
  public static Message read(ByteBuf frame, int members) {
    Message message = Frames.CATALOG.read(new FieldReader(frame, members));
    FieldReader.require(!frame.isReadable(), "too many bytes");
    return message;
  }
}
