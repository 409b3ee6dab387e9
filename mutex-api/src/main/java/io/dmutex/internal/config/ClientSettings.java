package io.dmutex.internal.config;

import io.dmutex.internal.text.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * The settings that a URI, a builder and Spring's properties all fill, whatever the backend.
 *
 * @param tokenFloor is added to every token; the store keeps the highest of any client's
 * @param restartWait means nothing to a backend without a server
 */
public record ClientSettings(Timing timing, long tokenFloor, RestartWait restartWait) {
  /** Leaves as much room again for the backend's own tokens. */
  private static final long MAX_TOKEN_FLOOR = 1L << 62;

  /** What a URI without options gives. */
  public static final ClientSettings DEFAULT =
      new ClientSettings(Timing.DEFAULT, 0, RestartWait.DEFAULT);

  /** The options that every backend's URI may have. */
  static final List<String> COMMON_OPTIONS = List.of("lease", "timeout", "token-floor");

  /** Checks the limits. */
  public ClientSettings {
    if (tokenFloor < 0 || tokenFloor > MAX_TOKEN_FLOOR) {
      throw badTokenFloor();
    }
  }

  /** Reads the options from wherever they are written down, by their names in a URI. */
  public static ClientSettings read(Function<String, Optional<String>> options) {
    Function<String, Optional<Duration>> duration =
        name -> options.apply(name).map(text -> Durations.parse(name, text));
    return new ClientSettings(
        new Timing(
            duration.apply("lease").orElse(Timing.DEFAULT.lease()),
            duration.apply("timeout").orElse(Timing.DEFAULT.timeout())),
        options.apply("token-floor").map(ClientSettings::parseTokenFloor).orElse(0L),
        new RestartWait(duration.apply(RestartWait.OPTION).orElse(null)));
  }

  /** Returns a copy with another lease. */
  public ClientSettings withLease(Duration lease) {
    return new ClientSettings(timing.withLease(lease), tokenFloor, restartWait);
  }

  /** Returns a copy with another time-out. */
  public ClientSettings withTimeout(Duration timeout) {
    return new ClientSettings(timing.withTimeout(timeout), tokenFloor, restartWait);
  }

  /** Returns a copy with another token floor. */
  public ClientSettings withTokenFloor(long floor) {
    return new ClientSettings(timing, floor, restartWait);
  }

  /** Returns a copy with a restart wait of exactly that length. */
  public ClientSettings withRestartWait(Duration wait) {
    return new ClientSettings(
        timing, tokenFloor, new RestartWait(Objects.requireNonNull(wait, "wait")));
  }

  private static long parseTokenFloor(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw badTokenFloor();
    }
  }

  private static IllegalArgumentException badTokenFloor() {
    return new IllegalArgumentException(
        "token-floor must be a whole number from 0 to " + MAX_TOKEN_FLOOR);
  }
}
