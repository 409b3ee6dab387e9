package io.dmutex.comparison.subject;

import java.util.concurrent.ThreadLocalRandom;

/** Lock names that cannot meet an application's, should the server be the reader's own. */
public final class Names {
  private Names() {}

  /** Returns a name that nobody has used. */
  public static String unique() {
    return "compare-%012x".formatted(ThreadLocalRandom.current().nextLong(1L << 48));
  }
}
