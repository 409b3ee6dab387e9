package io.dmutex.redis.contract.broken;

import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import io.dmutex.spi.Backends;
import io.dmutex.spi.MutexUri;
import java.util.Set;

/** Serves {@code broken://host:port/FLAW}, so that clients in other JVMs have the flaw too. */
public final class BrokenProvider implements BackendProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("broken");
  }

  @Override
  public Backend open(MutexUri uri) {
    String redis =
        "redis://%s?client=jedis&lease=%s".formatted(uri.authority(), uri.timing().lease());
    return new BrokenBackend(Backends.open(redis), Flaw.valueOf(uri.path()));
  }
}
