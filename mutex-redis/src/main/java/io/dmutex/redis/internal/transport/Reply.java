package io.dmutex.redis.internal.transport;

import io.dmutex.redis.internal.script.Status;

/**
 * The script's answer to one operation.
 *
 * @param sentAt a {@link System#nanoTime()} from before the server can have run it
 */
public record Reply(Status status, Object first, Object second, long sentAt, ServerInfo server) {
  /** Returns the first value as a number. */
  public long firstNumber() {
    return (Long) first;
  }

  /** Returns the second value as a number. */
  public long secondNumber() {
    return (Long) second;
  }
}
