package io.dmutex.zookeeper.internal;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import io.dmutex.zookeeper.internal.connection.Ensemble;
import io.dmutex.zookeeper.internal.connection.OwnedClient;
import java.util.Set;

/** Serves {@code zookeeper://} and {@code zk://}. */
public final class ZooKeeperProvider implements BackendProvider {
  /** For the service loader. */
  public ZooKeeperProvider() {}

  @Override
  public Set<String> schemes() {
    return Ensemble.SCHEMES;
  }

  @Override
  public Backend open(MutexUri uri) {
    Ensemble ensemble = new Ensemble(uri);
    String root = ZooKeeperBackend.rootOf(uri);
    return ZooKeeperBackend.open(
        new OwnedClient(ensemble, uri.settings().timing()), root, uri.settings());
  }
}
