package io.dmutex.internal.engine;

import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Limits;
import java.util.List;

/**
 * What a {@code Mutex} stands for: its names, in the order they are taken, and its options.
 *
 * @param limit how many may hold each name at once; see {@link Limits}
 * @param isObserved whether the client's listeners hear of it
 */
record LockSpec(List<String> names, int limit, MutexOptions options, boolean isObserved) {
  LockSpec(List<String> names, MutexOptions options) {
    this(names, Limits.EXCLUSIVE, options, /* isObserved= */ true);
  }

  LockSpec withNames(List<String> others) {
    return new LockSpec(others, limit, options, isObserved);
  }

  LockSpec withLimit(int other) {
    return new LockSpec(names, other, options, isObserved);
  }

  /** Returns the minimum hold, rounded up to what backends store. */
  long minHoldMillis() {
    return (Waits.nanos(options.minHold()) + 999_999) / 1_000_000;
  }

  /** Returns the name of a lock that has just one, for its one token. */
  String onlyName() {
    if (names.size() > 1) {
      throw new IllegalStateException(
          "The hold on " + this + " has a token for each name: call fencingToken(name)");
    }
    return names.get(0);
  }

  /** Returns the place of a name that a user has given. */
  int indexOf(String name) {
    int index = name == null ? -1 : names.indexOf(name);
    if (index < 0) {
      throw new IllegalArgumentException(
          "The hold on " + this + " does not cover " + Names.quote(Names.checkName(name)));
    }
    return index;
  }

  MutexLostException released() {
    return new MutexLostException("The hold on " + this + " has been released");
  }

  @Override
  public String toString() {
    String form = limit == Limits.SHARED ? " (shared)" : " (%d permits)".formatted(limit);
    return Names.describe(names) + (limit == Limits.EXCLUSIVE ? "" : form);
  }
}
