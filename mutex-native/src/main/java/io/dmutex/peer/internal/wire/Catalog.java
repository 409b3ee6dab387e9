package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Message;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Kinds of message, each written as a tag and then its fields. */
final class Catalog {
  private final Map<Class<?>, BiConsumer<FieldWriter, Message>> writers = new HashMap<>();
  private final Map<Long, Function<FieldReader, ? extends Message>> readers = new HashMap<>();

  <M extends Message> void add(
      long tag, Class<M> type, BiConsumer<FieldWriter, M> writer, Function<FieldReader, M> reader) {
    writers.put(type, (out, message) -> writer.accept(out.count(tag), type.cast(message)));
    readers.put(tag, reader);
  }

  void write(FieldWriter out, Message message) {
    if (message instanceof Wire.Unknown unknown) {
      out.count(unknown.tag());
    } else {
      Objects.requireNonNull(writers.get(message.getClass()), "No tag").accept(out, message);
    }
  }

  Message read(FieldReader in) {
    long tag = in.count();
    Function<FieldReader, ? extends Message> reader = readers.get(tag);
    return reader == null ? new Wire.Unknown(tag) : reader.apply(in);
  }
}
