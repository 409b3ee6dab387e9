package io.dmutex.comparison.plan;

import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** How the locks are used. */
public enum Workload {
  SOLO("one thread on one name"),
  FRESH("one thread, a new name each time"),
  SPREAD("32 threads on one client, a name each"),
  CONTENDED("8 clients on one name, held for 100 µs"),
  HOT("4 clients with 16 threads each on one name, held for 100 µs"),
  HOT_1MS("4 clients with 16 threads each on one name, held for 1 ms"),
  SOLO_SHARED("one thread on one name, with shared holds"),
  SOLO_PERMIT("one thread on one semaphore"),
  READERS("nine readers and a writer on one name, held for 1 ms"),
  PERMITS("21 callers with 50 ms calls on five permits"),
  OLD_SNAPSHOT("one thread on one name, beside a long-running transaction");

  /** The threads of {@link #SPREAD}. */
  public static final int THREADS = 32;

  /** The clients of {@link #CONTENDED}, and the members of a group in every workload. */
  public static final int CLIENTS = 8;

  /** The clients of a {@linkplain #isHot hot} workload. */
  public static final int HOT_CLIENTS = 4;

  /** The threads of all those clients together. */
  public static final int HOT_THREADS = 64;

  /** The readers of {@link #READERS}. */
  public static final int READER_COUNT = 9;

  /** The threads of {@link #PERMITS}. */
  public static final int CALLERS = 21;

  /** The permits of every semaphore. */
  public static final int PERMIT_COUNT = 5;

  private final String description;

  Workload(String description) {
    this.description = description;
  }

  /** Says what it is. */
  public String description() {
    return description;
  }

  /** Returns how long each grant is held. */
  public Duration hold() {
    return switch (this) {
      case SOLO, FRESH, SPREAD, SOLO_SHARED, SOLO_PERMIT, OLD_SNAPSHOT -> Duration.ZERO;
      case CONTENDED, HOT -> Duration.ofNanos(100_000);
      case HOT_1MS, READERS -> Duration.ofMillis(1);
      case PERMITS -> Duration.ofMillis(50);
    };
  }

  /** Tells whether a subject has the kind of lock that it takes. */
  public boolean suits(Subject subject) {
    return switch (this) {
      case SOLO, FRESH, SPREAD, CONTENDED, HOT, HOT_1MS -> true;
      case SOLO_SHARED, READERS -> subject.hasReaders();
      case SOLO_PERMIT, PERMITS -> subject.hasPermits();
      case OLD_SNAPSHOT -> subject.family() == Family.POSTGRESQL;
    };
  }

  /** Tells whether its threads wait for each other. */
  public boolean isContended() {
    return hasHandOvers() || this == READERS || this == PERMITS;
  }

  /** Tells whether its threads pass one exclusive lock around. */
  public boolean hasHandOvers() {
    return this == CONTENDED || isHot();
  }

  /** Tells whether each of several clients has many threads that want the one lock. */
  public boolean isHot() {
    return this == HOT || this == HOT_1MS;
  }

  /** Tells whether it is one thread on one name, whose waits are those for a free lock. */
  public boolean isSolo() {
    return this == SOLO || this == SOLO_SHARED || this == SOLO_PERMIT;
  }

  /** Returns how many times as long as the plan says its rounds are: slow grants need longer. */
  public int stretch() {
    return switch (this) {
      case SOLO, FRESH, SPREAD, SOLO_SHARED, SOLO_PERMIT, OLD_SNAPSHOT -> 1;
      case CONTENDED -> 2;
      case HOT, HOT_1MS, READERS, PERMITS -> 4;
    };
  }

  /** Returns the networks on which it runs, unless others are asked for. */
  Set<Network> usualNetworks() {
    return switch (this) {
      case SOLO, CONTENDED -> EnumSet.allOf(Network.class);
      case SPREAD -> EnumSet.of(Network.LOOPBACK, Network.LAN);
      case SOLO_SHARED, SOLO_PERMIT -> EnumSet.of(Network.WAN);
      case FRESH, HOT, HOT_1MS, READERS, PERMITS, OLD_SNAPSHOT -> EnumSet.of(Network.LAN);
    };
  }

  /** Returns its name in flags and saved results. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
