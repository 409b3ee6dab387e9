package io.dmutex.peer.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.spi.Limits;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.BiConsumer;

/** Writes a message's fields. {@link FieldReader} reads them. */
record FieldWriter(ByteBuf buffer) {
  /** Eight bytes, big-endian: for ids, tokens and times. */
  FieldWriter fixed(long value) {
    buffer.writeLong(value);
    return this;
  }

  /** Seven bits to a byte, lowest first: for what is not negative, and usually small. */
  FieldWriter count(long value) {
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      buffer.writeByte((int) (rest & 0x7f) | 0x80);
    }
    buffer.writeByte((int) rest);
    return this;
  }

  /** Zero stands for a shared hold's limit, which would take five bytes. */
  FieldWriter limit(int value) {
    return count(value == Limits.SHARED ? 0 : value);
  }

  FieldWriter flag(boolean value) {
    return count(value ? 1 : 0);
  }

  @SuppressWarnings("EnumOrdinal") // A test pins the order of each enum that is sent.
  FieldWriter choice(Enum<?> value) {
    return count(value.ordinal());
  }

  FieldWriter text(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    count(bytes.length).buffer.writeBytes(bytes);
    return this;
  }

  /** Writes free text, cut to fit. */
  FieldWriter prose(String value) {
    return text(value.substring(0, Math.min(value.length(), FieldReader.MAX_REASON / 3)));
  }

  <T> FieldWriter list(List<T> values, BiConsumer<FieldWriter, T> element) {
    count(values.size());
    values.forEach(value -> element.accept(this, value));
    return this;
  }
}
