package io.dmutex.redis.internal;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.SystemScheduler;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.internal.text.Names;
import io.dmutex.redis.internal.admin.Admin;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.RedisSettings;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.SeedNamesDriver;
import io.dmutex.redis.internal.driver.jedis.OwnedJedis;
import io.dmutex.redis.internal.driver.lettuce.OwnedLettuce;
import io.dmutex.redis.internal.redlock.Redlock;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Script;
import io.dmutex.redis.internal.topology.ClusterSlots;
import io.dmutex.redis.internal.topology.FixedServer;
import io.dmutex.redis.internal.topology.Sentinels;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.RedisStore;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.ServerInfo;
import io.dmutex.redis.internal.transport.Topology;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's parts, put together for its deployment and driver. */
public final class RedisBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(RedisBackend.class);
  private static final Duration SHUTDOWN_LIMIT = Duration.ofSeconds(3);

  /** Makes a client's driver. */
  public interface DriverFactory extends BiFunction<Intervals, DaemonThreads, Driver> {}

  private final DaemonThreads threads = new DaemonThreads();
  private final SystemScheduler scheduler = new SystemScheduler(threads, "redis");
  private final ExecutorService connecting =
      Executors.newCachedThreadPool(threads.factory("redis-connect"));
  private final ClientContext context;
  private final LeaseDriver locks;
  private final @Nullable Redlock redlock;
  private final Admin admin;
  private boolean warnedOfEviction;

  private RedisBackend(Deployment deployment, RedisSettings settings, DriverFactory drivers) {
    Intervals intervals = new Intervals(settings.client().timing());
    Driver driver = drivers.apply(intervals, threads);
    Layout layout =
        deployment.shape() == Shape.CLUSTER
            ? Layout.sharded(settings.prefix(), driver::slotOf)
            : Layout.plain(settings.prefix());
    context =
        new ClientContext(
            scheduler,
            connecting,
            driver,
            deployment,
            settings,
            intervals,
            layout,
            new Script(settings, layout, deployment.shape() == Shape.REDLOCK),
            HexFormat.of().toHexDigits(new SecureRandom().nextLong()),
            new AtomicLong(settings.client().tokenFloor()),
            this::warnOfEviction);
    List<RedisStore> stores =
        topologies(context).stream().map(topology -> new RedisStore(context, topology)).toList();
    List<Router> routers = stores.stream().map(RedisStore::router).toList();
    redlock = deployment.shape() == Shape.REDLOCK ? new Redlock(context, routers) : null;
    locks =
        new LeaseDriver(
            scheduler,
            intervals,
            stores,
            redlock != null ? redlock : LeaseDriver.queue(settings.replicas() > 0));
    admin = new Admin(context, routers);
  }

  /** Opens a backend, and begins to connect. */
  public static Backend open(Deployment deployment, RedisSettings settings, DriverFactory drivers) {
    RedisBackend backend = new RedisBackend(deployment, settings, drivers);
    backend.locks.start();
    return backend;
  }

  /** Returns the driver that a URI asks for. */
  public static DriverFactory driverFor(RedisUri uri) {
    DriverFactory library = libraryFor(uri);
    Deployment deployment = uri.deployment();
    if (uri.tls() == null || deployment.shape() != Shape.CLUSTER) {
      return library;
    }
    return (intervals, threads) ->
        new SeedNamesDriver(library.apply(intervals, threads), deployment.addresses());
  }

  private static DriverFactory libraryFor(RedisUri uri) {
    return (intervals, threads) -> {
      if (uri.jedis()) {
        require("redis.clients.jedis.Connection", "client=jedis", "redis.clients:jedis");
        return OwnedJedis.create(uri.tls(), intervals, threads);
      }
      require("io.lettuce.core.RedisClient", "client=lettuce", "io.lettuce:lettuce-core");
      return OwnedLettuce.create(uri.tls(), intervals, threads);
    };
  }

  @Override
  public Timing timing() {
    return context.settings().client().timing();
  }

  @Override
  public String describe() {
    return context.deployment().describe();
  }

  @Override
  public String describeNamespace() {
    return "prefix " + Names.quote(context.settings().prefix());
  }

  @Override
  public boolean passesLocally() {
    return locks.passes();
  }

  @Override
  public void together(Runnable requests) {
    scheduler.execute(requests);
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    return locks.request(request, listener);
  }

  @Override
  public void checkLimit(int limit) {
    // With three servers and two permits, three clients could each win two servers.
    if (redlock != null && Limits.isPermit(limit)) {
      throw new UnsupportedOperationException(
          "Redlock cannot keep a semaphore of more than 1 permit, since majorities of its servers"
              + " cannot count holders; use one Redis server, Sentinel or Cluster");
    }
  }

  @Override
  public BackendAdmin admin() {
    return admin;
  }

  @Override
  public void close() {
    if (redlock != null) {
      redlock.awaitLeaving();
    }
    locks.close().join();
    scheduler.stop();
    connecting.shutdown();
    context.driver().close();
    threads.awaitEnd(SHUTDOWN_LIMIT);
  }

  private void warnOfEviction(ServerInfo server) {
    Optional<String> warning = server.evictionWarning();
    if (warning.isPresent() && !warnedOfEviction) {
      warnedOfEviction = true;
      LOG.warn("{}: {}", describe(), warning.get());
    }
  }

  private static List<? extends Topology> topologies(ClientContext context) {
    return switch (context.deployment().shape()) {
      case SENTINEL -> List.of(new Sentinels(context));
      case CLUSTER -> List.of(new ClusterSlots(context));
      case SINGLE, REDLOCK ->
          context.deployment().addresses().stream().map(FixedServer::new).toList();
    };
  }

  private static void require(String className, String option, String dependency) {
    try {
      Class.forName(className, /* initialize= */ false, RedisBackend.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(option + " needs the dependency " + dependency, e);
    }
  }
}
