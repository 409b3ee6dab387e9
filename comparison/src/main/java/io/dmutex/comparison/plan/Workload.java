package io.dmutex.comparison.plan;

import java.time.Duration;
import java.util.Locale;

/** How the locks are used. */
public enum Workload {
  SOLO("one thread on one name"),
  FRESH("one thread, a new name each time"),
  SPREAD("32 threads on one client, a name each"),
  CONTENDED("8 clients on one name, held for 100 µs");

  /** The threads of {@link #SPREAD}. */
  public static final int THREADS = 32;

  /** The clients of {@link #CONTENDED}, and the members of a group in every workload. */
  public static final int CLIENTS = 8;

  /** How long {@link #CONTENDED} holds the lock. */
  public static final Duration HOLD = Duration.ofNanos(100_000);

  private final String description;

  Workload(String description) {
    this.description = description;
  }

  /** Says what it is. */
  public String description() {
    return description;
  }

  /** Returns its name in flags and saved results. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
