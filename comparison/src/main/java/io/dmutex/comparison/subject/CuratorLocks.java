package io.dmutex.comparison.subject;

import static java.util.stream.Collectors.joining;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's {@code InterProcessMutex}, with the connection listener that its manual asks for. */
final class CuratorLocks implements Locks {
  private final CuratorFramework curator;
  private final String root;

  CuratorLocks(MutexUri uri) {
    int leaseMillis = (int) uri.settings().timing().lease().toMillis();
    root = "/" + (uri.path().isEmpty() ? "dmutex" : uri.path()) + "/";
    curator =
        CuratorFrameworkFactory.builder()
            .connectString(
                uri.addresses(Family.ZOOKEEPER.defaultPort()).stream()
                    .map(Address::toString)
                    .collect(joining(",")))
            .ensembleTracker(false) // It would find the servers' own addresses, behind the proxies.
            .sessionTimeoutMs(leaseMillis)
            .connectionTimeoutMs(leaseMillis)
            .retryPolicy(new ExponentialBackoffRetry(1000, 3))
            .build();
    curator.start();
  }

  @Override
  public Named named(String name) {
    InterProcessMutex mutex = new InterProcessMutex(curator, root + name);
    return () -> {
      try {
        mutex.acquire();
        return new Holding(mutex, curator);
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        throw new IllegalStateException("Curator could not acquire: " + e, e);
      }
    };
  }

  @Override
  public void close() {
    curator.close();
  }

  private record Holding(InterProcessMutex mutex, CuratorFramework curator) implements Held {
    @Override
    public void release() {
      try {
        mutex.release();
      } catch (Exception e) {
        throw new IllegalStateException("Curator could not release: " + e, e);
      }
    }

    @Override
    public void onLoss(Runnable action) {
      curator
          .getConnectionStateListenable()
          .addListener(
              (client, state) -> {
                if (!state.isConnected()) {
                  action.run();
                }
              });
    }
  }
}
