package io.dmutex.spi;

import io.dmutex.MutexClient;
import io.dmutex.internal.TokenFloor;
import io.dmutex.internal.engine.EngineClient;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** Finds the backend for a URI, and puts the engine in front of a backend. */
public final class Backends {
  private static final Map<String, String> MODULE_BY_SCHEME =
      Map.ofEntries(
          Map.entry("redis", "mutex-redis"),
          Map.entry("rediss", "mutex-redis"),
          Map.entry("redis-sentinel", "mutex-redis"),
          Map.entry("rediss-sentinel", "mutex-redis"),
          Map.entry("redis-cluster", "mutex-redis"),
          Map.entry("rediss-cluster", "mutex-redis"),
          Map.entry("redlock", "mutex-redis"),
          Map.entry("redlocks", "mutex-redis"),
          Map.entry("zookeeper", "mutex-zookeeper"),
          Map.entry("central", "mutex-native"),
          Map.entry("ricart-agrawala", "mutex-native"),
          Map.entry("token-ring", "mutex-native"));

  private Backends() {}

  /** Opens the backend that the URI's scheme names. */
  public static Backend open(String uri) {
    MutexUri parsed = MutexUri.parse(uri);
    Set<String> installed = new TreeSet<>();
    // Not the context class loader: on a pool's thread it may not see the application's classes.
    for (BackendProvider provider :
        ServiceLoader.load(BackendProvider.class, Backends.class.getClassLoader())) {
      if (provider.schemes().contains(parsed.scheme())) {
        long floor = parsed.tokenFloor();
        return TokenFloor.under(provider.open(parsed), floor);
      }
      installed.addAll(provider.schemes());
    }
    throw new IllegalArgumentException(noBackendFor(parsed.scheme(), installed));
  }

  /** Returns a client that owns the backend and closes it. */
  public static MutexClient client(Backend backend) {
    return new EngineClient(backend);
  }

  /** Returns such a client whose tokens are above a floor that {@link #checkFloor} accepted. */
  public static MutexClient client(Backend backend, long tokenFloor) {
    return client(TokenFloor.under(backend, tokenFloor));
  }

  /** Returns a builder's token floor, or throws {@link IllegalArgumentException}. */
  public static long checkFloor(long tokenFloor) {
    return TokenFloor.check(tokenFloor);
  }

  /**
   * Asks a client's backend whether it is fit for locks, within the client's time-out.
   *
   * @throws io.dmutex.MutexUnavailableException if it does not answer
   */
  public static List<Finding> check(MutexClient client) {
    return ((EngineClient) client).check();
  }

  /**
   * Begins a gentle shutdown, which {@link MutexClient#close} ends. Waiting and later acquisitions
   * fail as on a closed client, but for those of a thread that has a hold and may need more locks
   * to finish. The future completes when no hold is open.
   */
  public static CompletableFuture<Void> drain(MutexClient client) {
    return client instanceof EngineClient engine
        ? engine.drain()
        : CompletableFuture.completedFuture(null);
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
