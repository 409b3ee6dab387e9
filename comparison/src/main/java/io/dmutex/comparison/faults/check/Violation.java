package io.dmutex.comparison.faults.check;

import java.util.Locale;

/** A broken promise, with the time to look up in the history. */
public record Violation(Kind kind, long at, String detail) {
  /** What the checker looks for. */
  public enum Kind {
    OVERLAP,
    TOO_MANY_PERMITS,
    NOT_TOLD,
    FALLING_TOKEN,
    LOST_UPDATE,
    TORN_READ,
    MINIMUM_CUT_SHORT,
    LEFT_BEHIND,
    SLOW_TAKEOVER,
    SLOW_RECOVERY,
    NEEDLESS_LOSS,
    LATE_ANSWER,
    ERROR;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** Writes a time or a duration of the history for people. */
  public static String seconds(long micros) {
    return String.format(Locale.ROOT, "%.3f s", micros / 1e6);
  }

  @Override
  public String toString() {
    return kind + " at " + seconds(at) + ": " + detail;
  }
}
