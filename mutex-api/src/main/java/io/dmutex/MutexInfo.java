package io.dmutex;

import io.dmutex.internal.text.Names;
import java.time.Instant;

/** A held lock at one moment: who has it and how many wait for it. */
public final class MutexInfo {
  private final String name;
  private final String holdId;
  private final String host;
  private final long pid;
  private final String label;
  private final Instant since;
  private final long token;
  private final int waiters;

  private MutexInfo(
      String name,
      String holdId,
      String host,
      long pid,
      String label,
      Instant since,
      long token,
      int waiters) {
    this.name = name;
    this.holdId = holdId;
    this.host = host;
    this.pid = pid;
    this.label = label;
    this.since = since;
    this.token = token;
    this.waiters = waiters;
  }

  /** For backends only: describes a hold of this library's. */
  public static MutexInfo of(
      String name,
      String holdId,
      String host,
      long pid,
      String label,
      Instant since,
      long token,
      int waiters) {
    return new MutexInfo(name, holdId, host, pid, label, since, token, waiters);
  }

  /** For backends only: describes a lock that other software holds. */
  public static MutexInfo foreign(String name, int waiters) {
    return new MutexInfo(name, "", "", 0, "", Instant.EPOCH, 0, waiters);
  }

  /** Returns the lock's name. */
  public String name() {
    return name;
  }

  /**
   * Tells whether other software, such as a hand-written lock on the same key, is the holder. Only
   * {@link #name} and {@link #waiters} are known then; the rest is empty or zero.
   */
  public boolean isForeign() {
    return holdId.isEmpty();
  }

  /** Returns the holder's {@link Hold#id()}, which {@link MutexAdmin#breakHold} takes. */
  public String holdId() {
    return holdId;
  }

  /** Returns the holder's host name. */
  public String host() {
    return host;
  }

  /** Returns the holder's process id. */
  public long pid() {
    return pid;
  }

  /** Returns the holder's {@linkplain MutexOptions#withLabel label}, or an empty string. */
  public String label() {
    return label;
  }

  /** Returns when the hold began, by the backend's wall clock. */
  public Instant since() {
    return since;
  }

  /** Returns the hold's fencing token. */
  public long token() {
    return token;
  }

  /** Returns how many attempts are queued behind the holder. */
  public int waiters() {
    return waiters;
  }

  @Override
  public String toString() {
    String heldBy =
        isForeign()
            ? "other software"
            : "%s, pid %d, label %s, since %s, token %d, hold %s"
                .formatted(Names.quote(host()), pid(), Names.quote(label()), since, token, holdId);
    return Names.quote(name) + " held by " + heldBy + ", " + waiters + " waiting";
  }
}
