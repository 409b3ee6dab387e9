package io.dmutex.spring.internal.client;

import io.dmutex.internal.config.ClientSettings;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.springframework.core.env.Environment;

/** A builder's setters for the {@link ClientSettings}, which all backends have. */
record CommonSettings(
    Function<Duration, ?> lease,
    Function<Duration, ?> timeout,
    Function<Duration, ?> restartWait,
    LongFunction<?> tokenFloor) {
  /** Passes on only what is set, since a borrowed client brings defaults of its own. */
  void fillFrom(Environment environment) {
    Property.LEASE.readSetting(environment, read -> lease.apply(read.timing().lease()));
    Property.TIMEOUT.readSetting(environment, read -> timeout.apply(read.timing().timeout()));
    Property.RESTART_WAIT.readSetting(
        environment,
        read -> restartWait.apply(Objects.requireNonNull(read.restartWait().configured())));
    Property.TOKEN_FLOOR.readSetting(environment, read -> tokenFloor.apply(read.tokenFloor()));
  }
}
