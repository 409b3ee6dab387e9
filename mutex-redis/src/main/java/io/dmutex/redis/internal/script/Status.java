package io.dmutex.redis.internal.script;

/** How an operation ended. The script answers with a position in this list. */
public enum Status {
  /** The place or the hold is not there. */
  GONE,
  /** The caller has the lock or the vote; the token follows. */
  GRANTED,
  /** The caller waits; its ticket follows, then the milliseconds until it should look again. */
  QUEUED,
  /** Another has or wants the lock. */
  BUSY,
  /** The operation did what it is for. */
  DONE,
  /** A command inside it failed; the server's words follow. */
  FAILED;

  private static final Status[] BY_CODE = values();

  /** Reads the script's code. */
  public static Status of(Object code) {
    return BY_CODE[((Long) code).intValue()];
  }
}
