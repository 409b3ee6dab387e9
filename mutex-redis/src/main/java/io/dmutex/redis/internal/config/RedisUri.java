package io.dmutex.redis.internal.config;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.RestartWait;
import io.dmutex.internal.config.TlsOptions;
import io.dmutex.redis.internal.config.Deployment.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a Redis URI says.
 *
 * @param jedis whether it asks for Jedis rather than Lettuce
 */
public record RedisUri(
    Deployment deployment, RedisSettings settings, @Nullable Tls tls, boolean jedis) {
  private static final int REDIS_PORT = 6379;
  private static final int SENTINEL_PORT = 26379;
  private static final int MIN_REDLOCK_SERVERS = 3;

  private static final Map<String, Shape> SHAPES =
      Map.of(
          "redis", Shape.SINGLE,
          "rediss", Shape.SINGLE,
          "redis-sentinel", Shape.SENTINEL,
          "rediss-sentinel", Shape.SENTINEL,
          "redis-cluster", Shape.CLUSTER,
          "rediss-cluster", Shape.CLUSTER,
          "redlock", Shape.REDLOCK,
          "redlocks", Shape.REDLOCK);

  /** Other clients' names for the schemes of one server. */
  private static final Map<String, String> SCHEME_ALIASES =
      Map.of("valkey", "redis", "valkeys", "rediss", "redis+ssl", "rediss");

  /** Returns the schemes that can be read. */
  public static Set<String> schemes() {
    Set<String> schemes = new HashSet<>(SHAPES.keySet());
    schemes.addAll(SCHEME_ALIASES.keySet());
    return schemes;
  }

  /** Reads a URI, or throws {@link IllegalArgumentException} with the cause. */
  public static RedisUri of(MutexUri written) {
    String scheme = SCHEME_ALIASES.getOrDefault(written.scheme(), written.scheme());
    Shape shape = SHAPES.get(scheme);
    if (shape == null) {
      throw new IllegalArgumentException(scheme + ":// is not a Redis URI");
    }
    boolean secure = scheme.startsWith("rediss") || scheme.equals("redlocks");
    MutexUri uri = OtherClients.translate(written, shape, secure, optionsOf(shape));
    Deployment deployment =
        new Deployment(
            shape,
            addresses(uri, shape),
            new Login(
                uri.user().orElse(null),
                uri.rotatingPassword().orElse(null),
                database(uri, shape),
                clientName(uri)),
            shape == Shape.SENTINEL ? master(uri) : "",
            new Login(
                uri.option("sentinel-user").orElse(null),
                uri.rotatingSecret("sentinel-password").orElse(null),
                0,
                null),
            addressMap(uri));
    return new RedisUri(
        deployment, settings(uri), Tls.from(uri, secure).orElse(null), asksForJedis(uri));
  }

  private static List<String> optionsOf(Shape shape) {
    List<String> options = new ArrayList<>(TlsOptions.OPTIONS);
    options.addAll(
        List.of(
            "prefix", "client", "client-name", "database", "password-file", RestartWait.OPTION));
    if (shape != Shape.REDLOCK) {
      options.addAll(List.of("replicas", "wake-spring"));
    }
    if (shape == Shape.SENTINEL || shape == Shape.CLUSTER) {
      options.add("address-map");
    }
    if (shape == Shape.SENTINEL) {
      options.addAll(
          List.of("master", "sentinel-user", "sentinel-password", "sentinel-password-file"));
    }
    return options;
  }

  private static RedisSettings settings(MutexUri uri) {
    String replicas = uri.option("replicas").orElse("0");
    if (!replicas.matches("[0-9]{1,9}")) {
      throw RedisSettings.badReplicas();
    }
    return new RedisSettings(
        uri.settings(),
        uri.option("prefix").orElse(RedisSettings.DEFAULT.prefix()),
        Integer.parseInt(replicas),
        uri.flag("wake-spring", false));
  }

  private static List<Address> addresses(MutexUri uri, Shape shape) {
    List<Address> given = uri.addresses(shape == Shape.SENTINEL ? SENTINEL_PORT : REDIS_PORT);
    List<Address> addresses = given.stream().distinct().toList();
    if (shape == Shape.SINGLE && addresses.size() > 1) {
      throw new IllegalArgumentException(
          uri.scheme()
              + ":// takes one host; for several, use redis-sentinel://, redis-cluster:// or"
              + " redlock://");
    }
    if (shape == Shape.REDLOCK && addresses.size() < given.size()) {
      throw new IllegalArgumentException("Redlock's servers must differ, but one is listed twice");
    }
    if (shape == Shape.REDLOCK && addresses.size() < MIN_REDLOCK_SERVERS) {
      throw new IllegalArgumentException(
          "Redlock needs at least three servers to outlive one; for one server, use redis://");
    }
    return addresses;
  }

  private static int database(MutexUri uri, Shape shape) {
    if (!uri.path().matches("[0-9]{0,9}")) {
      throw new IllegalArgumentException(
          "The URI's path must be a database number, as in /0; to group keys, use prefix=");
    }
    String number = uri.option("database").orElse(uri.path().isEmpty() ? "0" : uri.path());
    if (!number.matches("[0-9]{1,9}")) {
      throw new IllegalArgumentException("database must be a whole number, such as 0");
    }
    int database = Integer.parseInt(number);
    // Lettuce would take the option's, and Jedis and Spring Boot the path's.
    if (!uri.path().isEmpty() && Integer.parseInt(uri.path()) != database) {
      throw new IllegalArgumentException(
          "The URI's path and its option database name different databases; keep one");
    }
    if (shape == Shape.CLUSTER && database != 0) {
      throw new IllegalArgumentException("Redis Cluster has only database 0");
    }
    return database;
  }

  private static @Nullable String clientName(MutexUri uri) {
    String name = uri.option("client-name").orElse("");
    if (!name.matches("[!-~]*")) {
      throw new IllegalArgumentException(
          "client-name must be ASCII without spaces, as Redis demands");
    }
    return name.isEmpty() ? null : name;
  }

  private static String master(MutexUri uri) {
    return uri.option("master")
        .filter(name -> !name.isEmpty())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    uri.scheme()
                        + ":// needs master=NAME or #NAME, the name that the sentinels monitor"));
  }

  private static Map<Address, Address> addressMap(MutexUri uri) {
    Map<Address, Address> map = new HashMap<>();
    for (String pair : uri.option("address-map").orElse("").split(",", -1)) {
      if (pair.isBlank()) {
        continue;
      }
      String[] sides = pair.split("=", -1);
      if (sides.length != 2) {
        throw new IllegalArgumentException(
            "address-map must list pairs, as in 10.0.0.1:6379=gateway:7001,10.0.0.2:6379=...");
      }
      map.put(Address.parse(sides[0], REDIS_PORT), Address.parse(sides[1], REDIS_PORT));
    }
    return Map.copyOf(map);
  }

  private static boolean asksForJedis(MutexUri uri) {
    Optional<String> client = uri.option("client").map(name -> name.toLowerCase(Locale.ROOT));
    return switch (client.orElse("lettuce")) {
      case "lettuce" -> false;
      case "jedis" -> true;
      default -> throw new IllegalArgumentException("client must be lettuce or jedis");
    };
  }
}
