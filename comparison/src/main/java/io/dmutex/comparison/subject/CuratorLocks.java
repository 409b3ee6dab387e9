package io.dmutex.comparison.subject;

import static java.util.stream.Collectors.joining;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's lock recipes, with the connection listener that its manual asks for. */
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
    return of(new InterProcessMutex(curator, root + name));
  }

  @Override
  public Named reader(String name) {
    return of(new InterProcessReadWriteLock(curator, root + name).readLock());
  }

  @Override
  public Named writer(String name) {
    return of(new InterProcessReadWriteLock(curator, root + name).writeLock());
  }

  @Override
  public Named permit(String name, int permits) {
    InterProcessSemaphoreV2 semaphore = new InterProcessSemaphoreV2(curator, root + name, permits);
    return holding(semaphore::acquire);
  }

  @Override
  public void close() {
    curator.close();
  }

  private Named of(InterProcessMutex mutex) {
    return holding(
        () -> {
          mutex.acquire();
          return mutex::release;
        });
  }

  private Named holding(Callable<AutoCloseable> acquire) {
    return () -> {
      try {
        return new Holding(acquire.call(), curator);
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        throw new IllegalStateException("Curator could not acquire: " + e, e);
      }
    };
  }

  private record Holding(AutoCloseable held, CuratorFramework curator) implements Held {
    @Override
    public void release() {
      try {
        held.close();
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
