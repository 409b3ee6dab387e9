package io.dmutex.redis.contract.broken;

import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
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
        "redis://%s?client=jedis&lease=%s"
            .formatted(uri.authority(), uri.settings().timing().lease());
    return new BrokenBackend(MutexClients.openBackend(redis), Flaw.valueOf(uri.path()));
  }
}
