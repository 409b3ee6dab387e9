package io.dmutex.internal;

import io.dmutex.MutexClient;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.engine.EngineClient;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import io.dmutex.spi.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The entry point: finds the backend for a URI, and puts the engine in front of a backend. It is
 * all that the API knows of what lies below it.
 */
public final class MutexClients {
  private static final Map<String, String> MODULE_BY_SCHEME =
      Map.ofEntries(
          Map.entry("redis", "mutex-redis"),
          Map.entry("rediss", "mutex-redis"),
          Map.entry("redis+ssl", "mutex-redis"),
          Map.entry("valkey", "mutex-redis"),
          Map.entry("valkeys", "mutex-redis"),
          Map.entry("redis-sentinel", "mutex-redis"),
          Map.entry("rediss-sentinel", "mutex-redis"),
          Map.entry("redis-cluster", "mutex-redis"),
          Map.entry("rediss-cluster", "mutex-redis"),
          Map.entry("redlock", "mutex-redis"),
          Map.entry("redlocks", "mutex-redis"),
          Map.entry("zookeeper", "mutex-zookeeper"),
          Map.entry("zk", "mutex-zookeeper"),
          Map.entry("postgresql", "mutex-postgres"),
          Map.entry("postgres", "mutex-postgres"),
          Map.entry("jdbc:postgresql", "mutex-postgres"),
          Map.entry("central", "mutex-native"),
          Map.entry("ricart-agrawala", "mutex-native"),
          Map.entry("token-ring", "mutex-native"));

  /** One jar made of many keeps only one of their service files, unless its build merges them. */
  private static final List<String> OWN_PROVIDERS =
      List.of(
          "io.dmutex.internal.memory.MemoryProvider",
          "io.dmutex.redis.internal.RedisProvider",
          "io.dmutex.zookeeper.internal.ZooKeeperProvider",
          "io.dmutex.postgres.internal.PostgresProvider",
          "io.dmutex.peer.internal.PeerProvider",
          "io.dmutex.testkit.fake.internal.FakeProvider");

  private MutexClients() {}

  /** Returns a client for the backend that the URI's scheme names. */
  public static MutexClient connect(String uri) {
    return connect(MutexUri.parse(uri));
  }

  /** Like {@link #connect(String)}, for a URI that has been read and perhaps added to. */
  public static MutexClient connect(MutexUri uri) {
    return open(() -> openBackend(uri));
  }

  /** Returns the artifact that has a scheme's backend, whether or not it is installed. */
  public static Optional<String> moduleOf(MutexUri uri) {
    return Optional.ofNullable(MODULE_BY_SCHEME.get(uri.scheme()));
  }

  /** Opens the backend that the URI's scheme names. */
  public static Backend openBackend(String uri) {
    return openBackend(MutexUri.parse(uri));
  }

  private static Backend openBackend(MutexUri parsed) {
    Set<String> installed = new TreeSet<>();
    for (BackendProvider provider : providers()) {
      if (provider.schemes().contains(parsed.scheme())) {
        return provider.open(parsed);
      }
      installed.addAll(provider.schemes());
    }
    throw new IllegalArgumentException(noBackendFor(parsed.scheme(), installed));
  }

  /**
   * Returns a client for the backend that the opener gives. If a lack of memory leaves that one
   * stuck, the client closes it and calls the opener again.
   */
  public static MutexClient open(Supplier<Backend> opener) {
    return new EngineClient(opener);
  }

  /** Returns a client that owns the backend and closes it, and cannot replace it. */
  public static MutexClient of(Backend backend) {
    return new EngineClient(backend);
  }

  /**
   * Asks a client's backend whether it is fit for locks, within the client's time-out. The client
   * may be a proxy; a mock gives one warning.
   *
   * @throws io.dmutex.MutexUnavailableException if it does not answer
   */
  public static List<Finding> check(MutexClient client) {
    return EngineClient.check(client);
  }

  /** Returns the backend that a client has now. The client may be a proxy; a mock has none. */
  public static Optional<Backend> backendOf(MutexClient client) {
    return EngineClient.backendOf(client);
  }

  /**
   * Begins a gentle shutdown, which {@link MutexClient#close} ends. Waiting and later acquisitions
   * fail as on a closed client, but for those of a thread that has a hold and may need more locks
   * to finish. The future completes when no hold is open.
   */
  public static CompletableFuture<Void> drain(MutexClient client) {
    return EngineClient.drain(client);
  }

  /** Returns the providers that service files list, and this project's that they leave out. */
  private static List<BackendProvider> providers() {
    // Not the context class loader: on a pool's thread it may not see the application's classes.
    ClassLoader loader = MutexClients.class.getClassLoader();
    List<BackendProvider> found = new ArrayList<>();
    ServiceLoader.load(BackendProvider.class, loader).forEach(found::add);
    for (String name : OWN_PROVIDERS) {
      if (found.stream().noneMatch(listed -> listed.getClass().getName().equals(name))) {
        instantiate(name, loader).ifPresent(found::add);
      }
    }
    return found;
  }

  private static Optional<BackendProvider> instantiate(String name, @Nullable ClassLoader loader) {
    try {
      Class<?> type = Class.forName(name, /* initialize= */ true, loader);
      return Optional.of(type.asSubclass(BackendProvider.class).getConstructor().newInstance());
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Could not load the backend " + name, e);
    }
  }

  private static String noBackendFor(String scheme, Set<String> installed) {
    String module = MODULE_BY_SCHEME.get(scheme);
    if (module != null) {
      return "No backend for %s:// is on the class path: add the dependency io.dmutex:%s"
          .formatted(scheme, module);
    }
    Set<String> known = new TreeSet<>(installed);
    new TreeSet<>(MODULE_BY_SCHEME.keySet())
        .stream()
            .filter(other -> !installed.contains(other))
            .forEach(other -> known.add(other + " (add " + MODULE_BY_SCHEME.get(other) + ")"));
    return "Unknown URI scheme \"%s\"; use one of: %s".formatted(scheme, String.join(", ", known));
  }
}
