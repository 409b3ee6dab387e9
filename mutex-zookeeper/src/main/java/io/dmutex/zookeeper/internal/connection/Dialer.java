package io.dmutex.zookeeper.internal.connection;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.HostLookup;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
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

  /** A dial after a lost connection gets this part of the lease, so that a hold outlasts one. */
  private static final int DIALS_PER_LEASE = 6;

  private static final long MIN_DIAL_MILLIS = 500;

  /** After this long without any address for a server, the next one has its turn. */
  private static final Duration FIRST_LOOKUP_PATIENCE = Duration.ofSeconds(1);

  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long MAX_BACKOFF_MILLIS = 5_000;

  /** The client gets a try this often anyway, in case something on the way blocks only probes. */
  private static final Duration UNPROBED_TRY_EVERY = Duration.ofSeconds(30);

  private final List<Address> servers;
  private final Map<Address, HostLookup> lookups = new HashMap<>();
  private final ServerProbe probe;
  private final long probePauseMillis;
  private final Map<Address, String> problems = new ConcurrentHashMap<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  private volatile Clock clock = Clock.SYSTEM;
  private volatile Runnable onProblem = () -> {};
  private volatile @Nullable Hosts latest;
  private volatile long connectedDialAt;

  /** The problem to report while no server has a known one. */
  private volatile String silence =
      "no server has answered yet; check that the URI names ZooKeeper's client port";

  Dialer(List<Address> servers, ServerProbe probe, Duration lease, Executor lookupThreads) {
    this.servers = new ArrayList<>(servers);
    Collections.shuffle(this.servers);
    servers.forEach(server -> lookups.put(server, new HostLookup(server.host(), lookupThreads)));
    this.probe = probe;
    this.probePauseMillis = Math.min(1_000, Math.max(FIRST_PAUSE_MILLIS, lease.toMillis() / 25));
  }

  /** Returns the host provider for a new handle. */
  Hosts newHosts(DigestLogin login) {
    Hosts hosts = new Hosts(login);
    latest = hosts;
    return hosts;
  }

  /** Must come before the first handle. */
  void start(Clock clock, Runnable onProblem) {
    this.clock = clock;
    this.onProblem = onProblem;
    // Moving to another server must not wait for its first look-up.
    lookups.values().forEach(HostLookup::refresh);
  }

  /** Returns when the try began that made the latest connection. */
  long connectedDialAt() {
    return connectedDialAt;
  }

  String problem() {
    return problems.isEmpty()
        ? silence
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
  void dropConnection() {
    Hosts hosts = latest;
    ZooKeeper handle = hosts == null ? null : hosts.handle;
    if (handle == null || !handle.getState().isConnected()) {
      return;
    }
    LOG.debug("A ZooKeeper server has stopped answering; reconnecting");
    try {
      ClientInternals.dropConnection(handle, servers.get(0).toString());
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
      LOG.debug("ZooKeeper at {} {}", server, problem);
    }
    if (!problem.equals(earlier)) {
      onProblem.run();
    }
  }

  /**
   * Given an address without a name, the client would ask reverse DNS for one, and verify the
   * server's certificate against that instead of the host in the URI.
   */
  static InetSocketAddress named(Address server, InetAddress ip) throws IOException {
    InetAddress named =
        ip instanceof Inet6Address v6 && v6.getScopeId() != 0
            ? Inet6Address.getByAddress(server.host(), ip.getAddress(), v6.getScopeId())
            : InetAddress.getByAddress(server.host(), ip.getAddress());
    return new InetSocketAddress(named, server.port());
  }

  /** Waits for half of this time or more, unless the dialer is closed. */
  void pause(long millis) {
    try {
      long jittered = ThreadLocalRandom.current().nextLong(millis / 2, millis + 1);
      boolean unused = closed.await(jittered, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** One handle's view of the servers. Only that handle's I/O thread calls it. */
  final class Hosts implements HostProvider {
    private final DigestLogin login;
    private volatile @Nullable ZooKeeper handle;
    private volatile boolean hasConnected;
    private volatile boolean wasDropped;
    private volatile long dialAt;
    private volatile @Nullable InetSocketAddress dialled;
    private int turn;

    // A handle that replaces another in mid-outage does not begin with tries of its own.
    private final AtomicInteger tries = new AtomicInteger(problems.isEmpty() ? 0 : servers.size());

    private Hosts(DigestLogin login) {
      this.login = login;
    }

    void serve(ZooKeeper handle) {
      this.handle = handle;
      login.update(handle);
    }

    /** A slow link gets twice as long for a dial as the one took that has just succeeded. */
    @Override
    public int size() {
      ZooKeeper served = handle;
      if (served == null) {
        return servers.size();
      }
      long needed = Math.max(MIN_DIAL_MILLIS, 2 * NANOSECONDS.toMillis(clock.now() - dialAt));
      int dials = Math.min(DIALS_PER_LEASE, ClientInternals.sizeForDialTimeout(served, needed));
      return Math.max(servers.size(), dials);
    }

    @Override
    public InetSocketAddress next(long spinDelay) {
      int failures = tries.getAndIncrement();
      int failedRetries = failures - servers.size();
      if (failedRetries > 0) {
        pause(Math.min(MAX_BACKOFF_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failedRetries, 10)));
      }
      InetSocketAddress address = find(/* mustBeServing= */ failedRetries >= 0);
      ZooKeeper served = handle;
      if (served != null) {
        login.update(served);
      }
      if (hasConnected
          && served != null
          && (wasDropped || failures > 0 || served.getSessionTimeout() < SHORT_SESSION_MILLIS)
          && isWanted()) {
        ClientInternals.skipReconnectSleep();
      }
      dialled = address;
      dialAt = clock.now();
      return address;
    }

    @Override
    public void onConnected() {
      connectedDialAt = dialAt;
      hasConnected = true;
      wasDropped = false;
      tries.set(0);
      problems.clear();
      silence = "the connection was lost, and no server has answered since";
    }

    /** Only {@link ClientInternals#dropConnection} leads here. */
    @Override
    public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
      wasDropped = true;
      return true;
    }

    private InetSocketAddress find(boolean mustBeServing) {
      long lastProbeAt = clock.now() + UNPROBED_TRY_EVERY.toNanos();
      for (int asked = 1; ; asked++) {
        Address server = servers.get(Math.floorMod(turn, servers.size()));
        int round = turn++ / servers.size();
        try {
          InetAddress ip =
              requireNonNull(lookups.get(server)).address(round, FIRST_LOOKUP_PATIENCE);
          InetSocketAddress address = named(server, ip);
          if (mustBeServing && lastProbeAt - clock.now() > 0 && isWanted()) {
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
