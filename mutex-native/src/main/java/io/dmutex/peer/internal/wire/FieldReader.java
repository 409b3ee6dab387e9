package io.dmutex.peer.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.spi.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Reads what {@link FieldWriter} wrote, and believes no length or index that it has not checked.
 *
 * @param members how many slots there are
 */
record FieldReader(ByteBuf buffer, int members) {
  static final int MAX_REASON = 3072;
  private static final int MAX_NAME = 512;

  static void require(boolean condition, String what) {
    if (!condition) {
      throw new CorruptedFrameException("A frame has " + what);
    }
  }

  long fixed() {
    require(buffer.isReadable(Long.BYTES), "too few bytes");
    return buffer.readLong();
  }

  long count() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      require(buffer.isReadable(), "too few bytes");
      require(shift < Long.SIZE - 1, "an overlong number");
      byte part = buffer.readByte();
      value |= (long) (part & 0x7f) << shift;
      if (part >= 0) {
        return value;
      }
    }
  }

  int atMost(int most) {
    long value = count();
    require(value <= most, "a number that is out of range");
    return (int) value;
  }

  int slot() {
    return atMost(members - 1);
  }

  int limit() {
    int value = atMost(Limits.MAX_PERMITS);
    return value == 0 ? Limits.SHARED : value;
  }

  boolean flag() {
    return atMost(1) == 1;
  }

  <E extends Enum<E>> E choice(E[] values) {
    return values[atMost(values.length - 1)];
  }

  String text(int mostBytes) {
    int length = atMost(mostBytes);
    require(buffer.isReadable(length), "too few bytes");
    require(
        ByteBufUtil.isText(buffer, buffer.readerIndex(), length, UTF_8), "text that is not UTF-8");
    return buffer.readCharSequence(length, UTF_8).toString();
  }

  String name() {
    return text(MAX_NAME);
  }

  String prose() {
    return text(MAX_REASON);
  }

  <T> List<T> list(int most, Supplier<T> element) {
    List<T> values = new ArrayList<>();
    for (int left = atMost(most); left > 0; left--) {
      values.add(element.get());
    }
    return List.copyOf(values);
  }
}
