package io.dmutex.redis.internal.script;

import io.dmutex.internal.lease.Status;
import io.dmutex.redis.internal.driver.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reply of one run: news of the marker, and then three values for each operation. */
public record ScriptReply(List<?> values) {
  private static final int VALUES_PER_OP = 3;
  private static final String FAILED = "FAILED";

  /** Returns what the run reports of the server's marker; empty unless it has reviewed it. */
  public List<?> news() {
    return !values.isEmpty() && values.get(0) instanceof List<?> news ? news : List.of();
  }

  /**
   * Returns an operation's status.
   *
   * @return null if a command in it failed; its first value is then the server's words
   */
  public @Nullable Status status(int op) {
    String status = Result.text(values.get(1 + op * VALUES_PER_OP));
    return status.equals(FAILED) ? null : Status.valueOf(status);
  }

  /** Returns an operation's first value. */
  public Object first(int op) {
    return values.get(2 + op * VALUES_PER_OP);
  }

  /** Returns an operation's second value. */
  public Object second(int op) {
    return values.get(3 + op * VALUES_PER_OP);
  }
}
