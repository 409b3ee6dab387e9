package io.dmutex.zookeeper.internal.connection;

import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;

/** A Curator client that we build from a URI and close. */
public final class OwnedLink implements Link {
  /** The longest reply that the client accepts. The default of 1 MiB is too short for a root. */
  private static final int LONGEST_REPLY = 64 << 20;

  private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

  private final DaemonThreads threads = new DaemonThreads();
  private final Ensemble ensemble;
  private final Dialer dialer;
  private final CuratorFramework curator;

  /** Builds the client, without starting it. */
  public OwnedLink(Ensemble ensemble, Timing timing) {
    ZKClientConfig config = ensemble.tls().map(Tls::newConfig).orElseGet(ZKClientConfig::new);
    config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(LONGEST_REPLY));
    // This bounds blocking calls only, and closing the session is the only one that we make.
    config.setProperty(
        ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, Long.toString(CLOSE_WAIT.toMillis()));
    ServerProbe probe = new ServerProbe(ensemble.tls());
    Dialer dialer = new Dialer(ensemble.servers(), probe, timing.lease());

    CuratorFrameworkFactory.Builder builder =
        CuratorFrameworkFactory.builder()
            .connectString(ensemble.connectString())
            // The tracker would swap in the servers' own addresses, and bypass proxies and NAT.
            .ensembleTracker(false)
            .sessionTimeoutMs((int) timing.lease().toMillis())
            .connectionTimeoutMs((int) timing.lease().toMillis())
            .retryPolicy(new RetryNTimes(0, 0))
            .threadFactory(threads.factory("curator"))
            .zookeeperFactory(
                (connectString, sessionTimeout, watcher, canBeReadOnly) -> {
                  Dialer.Hosts hosts = dialer.newHosts();
                  ZooKeeper handle =
                      new ZooKeeper(connectString, sessionTimeout, watcher, false, hosts, config);
                  hosts.serve(handle);
                  return handle;
                });
    ensemble.digest().ifPresent(digest -> builder.authorization("digest", digest));
    this.ensemble = ensemble;
    this.dialer = dialer;
    this.curator = builder.build();
  }

  @Override
  public CuratorFramework curator() {
    return curator;
  }

  @Override
  public String connectString() {
    return ensemble.connectString();
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public boolean keepsRoot() {
    return ensemble.creatorOnly();
  }

  @Override
  public List<ACL> aclFor(String path) {
    return ensemble.creatorOnly() ? ZooDefs.Ids.CREATOR_ALL_ACL : ZooDefs.Ids.OPEN_ACL_UNSAFE;
  }

  @Override
  public OptionalLong connectingSince() {
    return OptionalLong.of(dialer.connectedDialAt());
  }

  @Override
  public String problem() {
    return dialer.problem();
  }

  @Override
  public CompletableFuture<Optional<String>> serverVersion() {
    return CompletableFuture.supplyAsync(
        dialer::serverVersion, task -> threads.factory("zookeeper-probe").newThread(task).start());
  }

  @Override
  public void start(Runnable problemChanged) {
    dialer.onProblem(problemChanged);
    curator.start();
  }

  @Override
  public void reconnect() {
    // Closing a TLS connection blocks.
    threads.factory("zookeeper-reconnect").newThread(dialer::hangUp).start();
  }

  @Override
  public void close() {
    dialer.close();
    curator.close();
    threads.awaitEnd(CLOSE_WAIT);
    dialer.awaitEnd(CLOSE_WAIT);
  }
}
