package io.dmutex.spi;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.config.RestartWait;
import io.dmutex.internal.text.Durations;
import java.time.Duration;

/**
 * Says that a store is in its {@link RestartWait}. A backend passes it to {@link
 * LockListener#unreachable} and asks again when the wait is over. The engine ends a single attempt
 * that cannot last that long, with this as the cause.
 */
public final class RestartWaitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final transient Clock clock;
  private final long endsAt;

  /**
   * Describes a wait.
   *
   * @param reason a clause about the store, as in "it has restarted"
   * @param left how much longer it grants nothing
   */
  public RestartWaitException(String reason, Duration left) {
    this(reason, left, Clock.SYSTEM);
  }

  /** Describes a wait that passes by that clock. */
  public RestartWaitException(String reason, Duration left, Clock clock) {
    super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.reason = reason;
    this.clock = clock;
    this.endsAt = clock.now() + left.toNanos();
  }

  /** Returns how much of the wait is left now; zero once it is over. */
  public Duration timeLeft() {
    return Duration.ofNanos(Math.max(0, endsAt - clock.now()));
  }

  @Override
  public String getMessage() {
    return "%s, so it may have forgotten a hold, and grants nothing for another %s (see the option %s)"
        .formatted(
            reason, Durations.format(Duration.ofMillis(timeLeft().toMillis())), RestartWait.OPTION);
  }
}
