package io.dmutex.internal.engine;

import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.internal.text.Names;
import java.util.List;

/**
 * What a {@code Mutex} stands for: its names, in the order they are taken, and its options.
 *
 * @param isObserved whether the client's listeners hear of it
 */
record LockSpec(List<String> names, MutexOptions options, boolean isObserved) {
  LockSpec(List<String> names, MutexOptions options) {
    this(names, options, /* isObserved= */ true);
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
    return Names.describe(names);
  }
}
