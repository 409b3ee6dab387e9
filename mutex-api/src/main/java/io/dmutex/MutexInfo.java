package io.dmutex;

import io.dmutex.internal.text.Names;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One hold of a lock at one moment: who has it, and how many others hold or wait for the lock. */
public final class MutexInfo {
  private record Grant(
      String name,
      String holdId,
      String host,
      long pid,
      String label,
      String thread,
      Instant since,
      long token) {}

  private final Grant grant;
  private final int waiters;
  private final int holders;
  private final int limit;
  private final @Nullable Instant minHoldUntil;

  private MutexInfo(
      Grant grant, int waiters, int holders, int limit, @Nullable Instant minHoldUntil) {
    this.grant = grant;
    this.waiters = waiters;
    this.holders = holders;
    this.limit = limit;
    this.minHoldUntil = minHoldUntil;
  }

  /** For backends only: describes an exclusive hold of this library's. */
  public static MutexInfo of(
      String name,
      String holdId,
      String host,
      long pid,
      String label,
      Instant since,
      long token,
      int waiters) {
    Grant grant = new Grant(name, holdId, host, pid, label, "", since, token);
    return new MutexInfo(grant, waiters, 1, 1, null);
  }

  /** For backends only: describes a lock that other software holds. */
  public static MutexInfo foreign(String name, int waiters) {
    return of(name, "", "", 0, "", Instant.EPOCH, 0, waiters);
  }

  /** For backends only: returns a copy that names the holder's thread. */
  public MutexInfo withThread(String thread) {
    Grant named = new Grant(name(), holdId(), host(), pid(), label(), thread, since(), token());
    return new MutexInfo(named, waiters, holders, limit, minHoldUntil);
  }

  /** For backends only: returns a copy with that limit, which is the largest int if shared. */
  public MutexInfo withLimit(int limit) {
    return new MutexInfo(grant, waiters, holders, limit, minHoldUntil);
  }

  /** For backends only: returns a copy for a lock with so many holders. */
  public MutexInfo withHolders(int holders) {
    return new MutexInfo(grant, waiters, holders, limit, minHoldUntil);
  }

  /** For backends only: returns a copy with a minimum hold. */
  public MutexInfo withMinHoldUntil(Instant end) {
    return new MutexInfo(grant, waiters, holders, limit, end);
  }

  /** Returns the lock's name. */
  public String name() {
    return grant.name();
  }

  /**
   * Tells whether other software, such as a hand-written lock on the same key, is the holder. Only
   * {@link #name} and {@link #waiters} are known then; the rest is empty or zero.
   */
  public boolean isForeign() {
    return holdId().isEmpty();
  }

  /** Returns the holder's {@link Hold#id()}, which {@link MutexAdmin#breakHold} takes. */
  public String holdId() {
    return grant.holdId();
  }

  /** Returns the holder's host name. */
  public String host() {
    return grant.host();
  }

  /** Returns the holder's process id. */
  public long pid() {
    return grant.pid();
  }

  /** Returns the holder's {@linkplain MutexOptions#withLabel label}, or an empty string. */
  public String label() {
    return grant.label();
  }

  /**
   * Returns the name that the acquiring thread had, or {@code #} and its id if it had none. A name
   * of more than 100 UTF-8 bytes has {@code ...} for its middle. It is empty for an asynchronous
   * call, a leader, and a process of release 0.1.
   */
  public String thread() {
    return grant.thread();
  }

  /** Returns when the hold began, by the backend's wall clock. */
  public Instant since() {
    return grant.since();
  }

  /** Returns the hold's fencing token. */
  public long token() {
    return grant.token();
  }

  /** Returns how many attempts are queued behind the holder. */
  public int waiters() {
    return waiters;
  }

  /** Returns how many hold the lock, this one included. */
  public int holders() {
    return holders;
  }

  /** Tells whether this is a {@linkplain Mutex#shared() shared} hold. */
  public boolean isShared() {
    return limit == Integer.MAX_VALUE;
  }

  /** Returns the count that the holder gave its semaphore; empty for 1, and for any other hold. */
  public OptionalInt permits() {
    return limit == 1 || isShared() ? OptionalInt.empty() : OptionalInt.of(limit);
  }

  /**
   * Returns when the hold's {@linkplain MutexOptions#withMinHold minimum} ends, by the backend's
   * wall clock; empty if it has none. Until then the hold is shown even if it has been released.
   */
  public Optional<Instant> minHoldUntil() {
    return Optional.ofNullable(minHoldUntil);
  }

  @Override
  public String toString() {
    String form = isShared() ? " (shared)" : limit > 1 ? " (" + limit + " permits)" : "";
    String heldBy =
        isForeign()
            ? "other software"
            : "%s, pid %d%s, label %s, since %s, token %d, hold %s"
                .formatted(
                    Names.quote(host()),
                    pid(),
                    thread().isEmpty() ? "" : ", thread " + Names.quote(thread()),
                    Names.quote(label()),
                    since(),
                    token(),
                    holdId());
    return "%s%s held by %s%s%s, %d waiting"
        .formatted(
            Names.quote(name()),
            form,
            heldBy,
            minHoldUntil == null ? "" : ", at least until " + minHoldUntil,
            holders > 1 ? ", and by " + (holders - 1) + " more" : "",
            waiters);
  }
}
