package io.dmutex.redis.internal;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import java.util.Set;

/** Serves the Redis schemes. */
public final class RedisProvider implements BackendProvider {
  /** For {@link java.util.ServiceLoader}. */
  public RedisProvider() {}

  @Override
  public Set<String> schemes() {
    return RedisUri.schemes();
  }

  @Override
  public Backend open(MutexUri uri) {
    RedisUri redis = RedisUri.of(uri);
    return RedisBackend.open(redis.deployment(), redis.settings(), RedisBackend.driverFor(redis));
  }
}
