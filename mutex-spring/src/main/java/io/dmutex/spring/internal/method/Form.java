package io.dmutex.spring.internal.method;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Limits;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Whether a method takes its lock exclusively, shared or as one of some permits.
 *
 * @param limit how many may hold it at once; see {@link Limits}
 */
public record Form(int limit) {
  /** Reads an annotation's attributes. */
  static Form of(boolean shared, String permits, UnaryOperator<String> resolve) {
    if (permits.isEmpty()) {
      return new Form(shared ? Limits.SHARED : Limits.EXCLUSIVE);
    }
    if (shared) {
      throw new IllegalArgumentException(
          "give shared or permits, not both: shared admits any number of holders");
    }
    String text = resolve.apply(permits).strip();
    int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (count < 1 || count > Limits.MAX_PERMITS) {
      throw new IllegalArgumentException(
          "permits must be a whole number from 1 to %d, or a ${property} that is one, not %s"
              .formatted(Limits.MAX_PERMITS, Names.quote(text)));
    }
    return new Form(count);
  }

  /** Returns the lock on the names in this form. */
  public Mutex mutex(MutexClient client, List<String> names, MutexOptions options) {
    if (Limits.isPermit(limit)) {
      return client.semaphore(names.get(0), limit, options);
    }
    Mutex exclusive =
        names.size() == 1 ? client.mutex(names.get(0), options) : client.allOf(names, options);
    return limit == Limits.SHARED ? exclusive.shared() : exclusive;
  }

  /** Throws unless the form can take so many names at once. */
  void checkNameCount(int names) {
    if (names > 1 && Limits.isPermit(limit)) {
      throw new IllegalArgumentException("a semaphore has one name, not " + names);
    }
  }

  /** Throws, without I/O, if the client's backend does not have this form. */
  void checkBackend(MutexClient client, String title) {
    try {
      if (limit != Limits.EXCLUSIVE && !TestDoubles.isMock(client)) {
        mutex(client, List.of("any"), MutexOptions.defaults());
      }
    } catch (UnsupportedOperationException e) {
      throw new IllegalStateException("Bad " + title + ": " + e.getMessage(), e);
    }
  }
}
