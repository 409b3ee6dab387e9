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
  SOLO_SHARED("one thread on one name, with shared holds"),
  SOLO_PERMIT("one thread on one semaphore"),
  READERS("nine readers and a writer on one name, held for 1 ms"),
  PERMITS("21 callers with 50 ms calls on five permits"),
  OLD_SNAPSHOT("one thread on one name, beside a long-running transaction");

  /** The threads of {@link #SPREAD}. */
  public static final int THREADS = 32;

  /** The clients of {@link #CONTENDED}, and the members of a group in every workload. */
  public static final int CLIENTS = 8;

  /** How long {@link #CONTENDED} holds the lock. */
  public static final Duration HOLD = Duration.ofNanos(100_000);

  /** The readers of {@link #READERS}. */
  public static final int READER_COUNT = 9;

  /** How long they and the writer hold the lock. */
  public static final Duration READ = Duration.ofMillis(1);

  /** The threads of {@link #PERMITS}. */
  public static final int CALLERS = 21;

  /** The permits of every semaphore. */
  public static final int PERMIT_COUNT = 5;

  /** How long {@link #PERMITS} holds one. */
  public static final Duration CALL = Duration.ofMillis(50);

  private final String description;

  Workload(String description) {
    this.description = description;
  }

  /** Says what it is. */
  public String description() {
    return description;
  }

  /** Tells whether a subject has the kind of lock that it takes. */
  public boolean suits(Subject subject) {
    return switch (this) {
      case SOLO, FRESH, SPREAD, CONTENDED -> true;
      case SOLO_SHARED, READERS -> subject.hasReaders();
      case SOLO_PERMIT, PERMITS -> subject.hasPermits();
      case OLD_SNAPSHOT -> subject.family() == Family.POSTGRESQL;
    };
  }

  /** Tells whether its threads wait for each other. */
  public boolean isContended() {
    return this == CONTENDED || this == READERS || this == PERMITS;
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
      case READERS, PERMITS -> 4;
    };
  }

  /** Returns the networks on which it runs, unless others are asked for. */
  Set<Network> usualNetworks() {
    return switch (this) {
      case SOLO, FRESH, SPREAD, CONTENDED -> EnumSet.allOf(Network.class);
      case SOLO_SHARED, SOLO_PERMIT -> EnumSet.of(Network.LAN, Network.WAN);
      case READERS, PERMITS -> EnumSet.of(Network.LAN);
      case OLD_SNAPSHOT -> EnumSet.of(Network.LOOPBACK, Network.LAN);
    };
  }

  /** Returns its name in flags and saved results. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
