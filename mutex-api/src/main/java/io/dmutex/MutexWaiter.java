package io.dmutex;

import io.dmutex.internal.text.Names;
import java.time.Instant;
import java.util.OptionalInt;

/** One place in a lock's queue at one moment: who waits, since when, and for what. */
public final class MutexWaiter {
  private record Who(String host, long pid, String label, String thread) {}

  private final String id;
  private final Who who;
  private final Instant since;
  private final int limit;

  private MutexWaiter(String id, Who who, Instant since, int limit) {
    this.id = id;
    this.who = who;
    this.since = since;
    this.limit = limit;
  }

  /**
   * For backends only: describes a waiter of this library's, whose limit is the largest int if
   * shared.
   */
  public static MutexWaiter of(
      String id, String host, long pid, String label, String thread, Instant since, int limit) {
    return new MutexWaiter(id, new Who(host, pid, label, thread), since, limit);
  }

  /** For backends only: describes a waiter of other software. */
  public static MutexWaiter foreign(Instant since) {
    return of("", "", 0, "", "", since, 1);
  }

  /**
   * Tells whether other software, such as Curator, is waiting. Only {@link #since} is known then;
   * the rest is empty or zero.
   */
  public boolean isForeign() {
    return id.isEmpty();
  }

  /** Returns the {@link Hold#id()} that its hold will have. */
  public String id() {
    return id;
  }

  /** Returns the waiter's host name. */
  public String host() {
    return who.host();
  }

  /** Returns the waiter's process id. */
  public long pid() {
    return who.pid();
  }

  /** Returns the waiter's {@linkplain MutexOptions#withLabel label}, or an empty string. */
  public String label() {
    return who.label();
  }

  /** Returns the thread that waits, as {@link MutexInfo#thread} does for a holder. */
  public String thread() {
    return who.thread();
  }

  /** Returns when it took its place: by the server's wall clock, or on Redlock by its own. */
  public Instant since() {
    return since;
  }

  /** Tells whether it waits for a {@linkplain Mutex#shared() shared} hold. */
  public boolean isShared() {
    return limit == Integer.MAX_VALUE;
  }

  /** Returns the count that it gave its semaphore; empty for 1, and for any other waiter. */
  public OptionalInt permits() {
    return limit == 1 || isShared() ? OptionalInt.empty() : OptionalInt.of(limit);
  }

  @Override
  public String toString() {
    String name =
        isForeign() ? "other software" : Names.describeProcess(host(), pid(), thread(), label());
    return name + ", waiting since " + since;
  }
}
