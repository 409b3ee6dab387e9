package io.dmutex.redis.internal;

import io.dmutex.MutexInfo;
import io.dmutex.redis.internal.admin.Admin;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.config.Settings;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.jedis.OwnedJedis;
import io.dmutex.redis.internal.driver.lettuce.OwnedLettuce;
import io.dmutex.redis.internal.lock.Locks;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Script;
import io.dmutex.redis.internal.topology.ClusterSlots;
import io.dmutex.redis.internal.topology.FixedServer;
import io.dmutex.redis.internal.topology.Sentinels;
import io.dmutex.redis.internal.transport.Loop;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.ServerInfo;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Timing;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's parts, put together for its deployment and driver. */
public final class RedisBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(RedisBackend.class);
  private static final Duration SHUTDOWN_LIMIT = Duration.ofSeconds(3);

  /** Makes a client's driver. */
  public interface DriverFactory extends BiFunction<Pace, DaemonThreads, Driver> {}

  private final DaemonThreads threads = new DaemonThreads();
  private final Wiring wiring;
  private final Locks locks;
  private final Admin admin;
  private boolean warnedOfEviction;

  private RedisBackend(Deployment deployment, Settings settings, DriverFactory drivers) {
    Driver driver = drivers.apply(settings.pace(), threads);
    Layout layout =
        deployment.shape() == Shape.CLUSTER
            ? Layout.sharded(settings.prefix(), driver::slotOf)
            : Layout.plain(settings.prefix());
    wiring =
        new Wiring(
            new Loop(threads),
            driver,
            deployment,
            settings,
            settings.pace(),
            layout,
            new Script(settings, layout, deployment.shape() == Shape.REDLOCK),
            HexFormat.of().toHexDigits(new SecureRandom().nextLong()),
            this::warnOfEviction);
    List<Router> routers = routersFor(wiring);
    locks = new Locks(wiring, routers);
    admin = new Admin(wiring, routers);
  }

  /** Opens a backend, and begins to connect. */
  public static Backend open(Deployment deployment, Settings settings, DriverFactory drivers) {
    RedisBackend backend = new RedisBackend(deployment, settings, drivers);
    backend.wiring.loop().execute(backend.locks::start);
    return backend;
  }

  /** Returns the driver that a URI asks for. */
  public static DriverFactory driverFor(RedisUri uri) {
    return (pace, threads) -> {
      if (uri.jedis()) {
        require("redis.clients.jedis.Connection", "client=jedis", "redis.clients:jedis");
        return OwnedJedis.create(uri.tls(), pace, threads);
      }
      require("io.lettuce.core.RedisClient", "client=lettuce", "io.lettuce:lettuce-core");
      return OwnedLettuce.create(uri.tls(), pace, threads);
    };
  }

  @Override
  public Timing timing() {
    return wiring.settings().timing();
  }

  @Override
  public String describe() {
    return wiring.deployment().describe();
  }

  @Override
  public Ticket request(Attempt attempt) {
    return locks.request(attempt);
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return admin.inspect(name);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return admin.list(prefix, limit);
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return admin.breakHold(name, holdId);
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return admin.check();
  }

  @Override
  public void close() {
    locks.awaitStragglers();
    CompletableFuture.runAsync(locks::close, wiring.loop()).join();
    wiring.loop().close();
    wiring.driver().close();
    threads.awaitEnd(SHUTDOWN_LIMIT);
  }

  private void warnOfEviction(ServerInfo server) {
    Optional<String> warning = server.evictionWarning();
    if (warning.isPresent() && !warnedOfEviction) {
      warnedOfEviction = true;
      LOG.warn("{}: {}", describe(), warning.get());
    }
  }

  private static List<Router> routersFor(Wiring wiring) {
    return switch (wiring.deployment().shape()) {
      case SENTINEL -> List.of(new Router(wiring, new Sentinels(wiring)));
      case CLUSTER -> List.of(new Router(wiring, new ClusterSlots(wiring)));
      case SINGLE, REDLOCK ->
          wiring.deployment().addresses().stream()
              .map(address -> new Router(wiring, new FixedServer(address)))
              .toList();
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
