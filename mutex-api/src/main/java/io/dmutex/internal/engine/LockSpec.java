package io.dmutex.internal.engine;

import io.dmutex.MutexOptions;
import io.dmutex.internal.Names;
import java.util.List;

/** What a {@code Mutex} stands for: its names, in the order they are taken, and its options. */
record LockSpec(List<String> names, MutexOptions options) {
  @Override
  public String toString() {
    return Names.describe(names);
  }
}
