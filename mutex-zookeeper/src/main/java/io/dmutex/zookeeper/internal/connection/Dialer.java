package io.dmutex.zookeeper.internal.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.spi.Address;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when the ZooKeeper client connects, and to which server.
 *
 * <p>By itself the client sleeps up to two seconds before each try, logs a stack trace after it,
 * and tells its caller no reason. Here it tries each server once without delay. After that it is
 * held back until a quiet probe finds a server that is serving.
 */
final class Dialer {
  private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);

  /** Below this session timeout, the client's random sleep of up to 1 s could cost a hold. */
  private static final int SHORT_SESSION_MILLIS = 8_000;

  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_BACKOFF_MILLIS = 5_000;

  /** The client gets a try this often anyway, in case something on the way blocks only probes. */
  private static final Duration UNPROBED_TRY_EVERY = Duration.ofSeconds(30);

  private final List<Address> servers;
  private final ServerProbe probe;
  private final long probePauseMillis;
  private final Map<Address, String> problems = new ConcurrentHashMap<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  private volatile Runnable onProblem = () -> {};
  private volatile @Nullable Hosts latest;
  private volatile long connectedDialAt;

  Dialer(List<Address> servers, ServerProbe probe, Duration lease) {
    this.servers = new ArrayList<>(servers);
    Collections.shuffle(this.servers);
    this.probe = probe;
    this.probePauseMillis = Math.min(1_000, Math.max(FIRST_PAUSE_MILLIS, lease.toMillis() / 25));
  }

  /** Returns the host provider for a new handle. */
  Hosts newHosts() {
    Hosts hosts = new Hosts();
    latest = hosts;
    return hosts;
  }

  void onProblem(Runnable callback) {
    onProblem = callback;
  }

  /** Returns when the try began that made the latest connection. */
  long connectedDialAt() {
    return connectedDialAt;
  }

  String problem() {
    return problems.isEmpty()
        ? "no server has answered yet; check that the URI names ZooKeeper's client port"
        : problems.entrySet().stream()
            .map(problem -> problem.getKey() + " " + problem.getValue())
            .sorted()
            .collect(Collectors.joining("; "));
  }

  /** Asks the server that was dialled last. It blocks. */
  Optional<String> serverVersion() {
    Hosts hosts = latest;
    return Optional.ofNullable(hosts == null ? null : hosts.dialled).flatMap(probe::version);
  }

  /** Drops the connection, if there is one, so that the client dials the next server. */
  void hangUp() {
    Hosts hosts = latest;
    ZooKeeper handle = hosts == null ? null : hosts.handle;
    if (handle == null || !handle.getState().isConnected()) {
      return;
    }
    LOG.info("A ZooKeeper server has stopped answering; reconnecting");
    try {
      // The client's only way to move: it asks Hosts, which ignores the list and says yes.
      handle.updateServerList(servers.get(0).toString());
      // Its I/O thread notices the closed socket only when it has something to send.
      handle.sync("/", (code, path, context) -> {}, null);
    } catch (IOException e) {
      LOG.debug("Could not close the connection", e);
    }
  }

  void close() {
    closed.countDown();
    probe.close();
  }

  /** Waits for the threads of a handle that has been closed. */
  void awaitEnd(Duration limit) {
    Hosts hosts = latest;
    ZooKeeper handle = hosts == null ? null : hosts.handle;
    try {
      if (handle != null) {
        handle.close((int) limit.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void note(Address server, IOException failure) {
    String problem = probe.describe(failure);
    String earlier = problems.put(server, problem);
    if (earlier == null) {
      LOG.warn("ZooKeeper at {} {}; trying on quietly", server, problem);
    }
    if (!problem.equals(earlier)) {
      onProblem.run();
    }
  }

  /**
   * Given an address without a name, the client would ask reverse DNS for one, and verify the
   * server's certificate against that instead of the host in the URI.
   */
  private static InetSocketAddress named(Address server, InetAddress ip) throws IOException {
    InetAddress named =
        ip instanceof Inet6Address v6 && v6.getScopeId() != 0
            ? Inet6Address.getByAddress(server.host(), ip.getAddress(), v6.getScopeId())
            : InetAddress.getByAddress(server.host(), ip.getAddress());
    return new InetSocketAddress(named, server.port());
  }

  private void pause(long millis) {
    try {
      long jittered = ThreadLocalRandom.current().nextLong(millis / 2, millis + 1);
      boolean unused = closed.await(jittered, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** One handle's view of the servers. Only that handle's I/O thread calls it. */
  final class Hosts implements HostProvider {
    private volatile @Nullable ZooKeeper handle;
    private volatile boolean hasConnected;
    private volatile boolean hurried;
    private volatile long dialAt;
    private volatile @Nullable InetSocketAddress dialled;
    private int turn;

    // A handle that replaces another in mid-outage does not begin with tries of its own.
    private final AtomicInteger tries = new AtomicInteger(problems.isEmpty() ? 0 : servers.size());

    void serve(ZooKeeper handle) {
      this.handle = handle;
    }

    @Override
    public int size() {
      return servers.size();
    }

    @Override
    public InetSocketAddress next(long spinDelay) {
      int triesInVain = tries.getAndIncrement() - servers.size();
      if (triesInVain > 0) {
        pause(Math.min(LONGEST_BACKOFF_MILLIS, FIRST_PAUSE_MILLIS << Math.min(triesInVain, 10)));
      }
      InetSocketAddress address = find(/* mustBeServing= */ triesInVain >= 0);
      ZooKeeper served = handle;
      if (hasConnected
          && served != null
          && (hurried || served.getSessionTimeout() < SHORT_SESSION_MILLIS)
          && isWanted()) {
        // The client's next step is its sleep, which ends at once and clears the interrupt.
        Thread.currentThread().interrupt();
      }
      dialled = address;
      dialAt = System.nanoTime();
      return address;
    }

    @Override
    public void onConnected() {
      connectedDialAt = dialAt;
      hasConnected = true;
      hurried = false;
      tries.set(0);
      if (!problems.isEmpty()) {
        problems.clear();
        LOG.info("ZooKeeper answers again");
      }
    }

    @Override
    public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
      hurried = true;
      return true;
    }

    private InetSocketAddress find(boolean mustBeServing) {
      long lastProbeAt = System.nanoTime() + UNPROBED_TRY_EVERY.toNanos();
      for (int asked = 1; ; asked++) {
        Address server = servers.get(Math.floorMod(turn, servers.size()));
        int round = turn++ / servers.size();
        try {
          InetAddress[] ips = InetAddress.getAllByName(server.host());
          InetSocketAddress address = named(server, ips[Math.floorMod(round, ips.length)]);
          if (mustBeServing && lastProbeAt - System.nanoTime() > 0 && isWanted()) {
            probe.requireServing(address);
          }
          return address;
        } catch (IOException e) {
          if (!isWanted()) {
            return InetSocketAddress.createUnresolved(server.host(), server.port());
          }
          note(server, e);
        }
        if (asked % servers.size() == 0) {
          pause(probePauseMillis);
        }
      }
    }

    private boolean isWanted() {
      ZooKeeper served = handle;
      return closed.getCount() > 0 && (served == null || served.getState().isAlive());
    }
  }
}
