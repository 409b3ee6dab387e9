package io.dmutex.zookeeper.internal;

import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import io.dmutex.spi.MutexUri;
import io.dmutex.spi.Timing;
import io.dmutex.zookeeper.internal.connection.Ensemble;
import io.dmutex.zookeeper.internal.connection.OwnedLink;
import java.util.Set;

/** Serves {@code zookeeper://}. */
public final class ZooKeeperProvider implements BackendProvider {
  /** For the service loader. */
  public ZooKeeperProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("zookeeper");
  }

  @Override
  public Backend open(MutexUri uri) {
    Ensemble ensemble = new Ensemble(uri);
    Timing timing = uri.timing();
    String root = ZooKeeperBackend.rootOf(uri);
    return ZooKeeperBackend.open(new OwnedLink(ensemble, timing), root, timing);
  }
}
