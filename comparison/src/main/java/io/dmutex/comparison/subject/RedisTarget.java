package io.dmutex.comparison.subject;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a rival needs from a {@code redis://} URI. */
record RedisTarget(
    Address address,
    @Nullable String user,
    @Nullable String password,
    int database,
    Duration lease) {
  static RedisTarget of(String text) {
    MutexUri uri = MutexUri.parse(text);
    return new RedisTarget(
        uri.addresses(Family.REDIS.defaultPort()).get(0),
        uri.user().orElse(null),
        uri.password().orElse(null),
        uri.path().isEmpty() ? 0 : Integer.parseInt(uri.path()),
        uri.settings().timing().lease());
  }

  @Override
  public String toString() {
    return "redis://" + address;
  }
}
