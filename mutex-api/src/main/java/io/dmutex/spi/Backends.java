package io.dmutex.spi;

import io.dmutex.MutexClient;
import io.dmutex.internal.engine.EngineClient;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/** Finds the backend for a URI, and puts the engine in front of a backend. */
public final class Backends {
  private static final Map<String, String> MODULE_BY_SCHEME =
      Map.of(
          "redis", "mutex-redis",
          "rediss", "mutex-redis",
          "zookeeper", "mutex-zookeeper",
          "central", "mutex-native",
          "ricart-agrawala", "mutex-native",
          "token-ring", "mutex-native");

  private Backends() {}

  /** Opens the backend that the URI's scheme names. */
  public static Backend open(String uri) {
    MutexUri parsed = MutexUri.parse(uri);
    Set<String> installed = new TreeSet<>();
    // Not the context class loader: on a pool's thread it may not see the application's classes.
    for (BackendProvider provider :
        ServiceLoader.load(BackendProvider.class, Backends.class.getClassLoader())) {
      if (provider.schemes().contains(parsed.scheme())) {
        return provider.open(parsed);
      }
      installed.addAll(provider.schemes());
    }
    throw new IllegalArgumentException(noBackendFor(parsed.scheme(), installed));
  }

  /** Returns a client that owns the backend and closes it. */
  public static MutexClient client(Backend backend) {
    return new EngineClient(backend);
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
