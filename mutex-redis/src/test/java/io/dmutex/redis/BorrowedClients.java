package io.dmutex.redis;

import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.tls.Certificates;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.ClientOptions.ReauthenticateBehavior;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/** Borrows every kind of client that the versions of Lettuce and Jedis on the class path offer. */
@SuppressWarnings("deprecation") // Applications still have Jedis's older classes.
public final class BorrowedClients {
  /** The login for the servers that store locks. Sentinels get the default user's. */
  public static final String USER = "app";

  public static final String PASSWORD = "the app's";
  public static final String DEFAULT_USERS_PASSWORD = "the-default-users";

  private final Consumer<AutoCloseable> closing;
  private final Certificates certificates;
  private final int database;
  private final Map<String, RedisMutexBuilder> builders = new LinkedHashMap<>();

  /** Its clients log in, and use TLS unless {@code certificates} is null. */
  public BorrowedClients(Consumer<AutoCloseable> closing, Certificates certificates, int database) {
    this.closing = closing;
    this.certificates = certificates;
    this.database = database;
  }

  public static UnifiedJedis jedis(HostAndPort server, JedisClientConfig config)
      throws ReflectiveOperationException {
    return has("RedisClient")
        ? Jedis8.single(server, config)
        : jedisClass("JedisPooled")
            .getConstructor(HostAndPort.class, JedisClientConfig.class)
            .newInstance(server, config);
  }

  public static UnifiedJedis jedisCluster(String host, int port) {
    return new redis.clients.jedis.JedisCluster(Set.of(new HostAndPort(host, port)));
  }

  /** Returns a builder for each kind of client of one server, by the client's class. */
  public Map<String, RedisMutexBuilder> single(HostAndPort server) throws Exception {
    addLettuce(RedisClient.create(lettuceUri(server).build()));
    add(new redis.clients.jedis.JedisPool(server, serverConfig()));
    add(jedis(server, serverConfig()));
    return builders;
  }

  /** Does the same for sentinels. */
  public Map<String, RedisMutexBuilder> sentinel(List<HostAndPort> sentinels) throws Exception {
    RedisURI.Builder uri = RedisURI.builder().withSentinelMasterId(RedisSentinel.MASTER);
    for (HostAndPort sentinel : sentinels) {
      uri.withSentinel(
          RedisURI.Builder.redis(sentinel.getHost(), sentinel.getPort())
              .withPassword(DEFAULT_USERS_PASSWORD.toCharArray())
              .build());
    }
    addLettuce(RedisClient.create(secured(uri).build()));

    Set<HostAndPort> all = Set.copyOf(sentinels);
    JedisClientConfig config = jedisConfig().password(DEFAULT_USERS_PASSWORD).build();
    add(
        new redis.clients.jedis.JedisSentinelPool(
            RedisSentinel.MASTER, all, serverConfig(), config));
    add(
        has("RedisSentinelClient")
            ? Jedis8.sentinel(all, serverConfig(), config)
            : jedisClass("JedisSentineled")
                .getConstructor(
                    String.class, JedisClientConfig.class, Set.class, JedisClientConfig.class)
                .newInstance(RedisSentinel.MASTER, serverConfig(), all, config));
    return builders;
  }

  /** Does the same for a cluster. */
  public Map<String, RedisMutexBuilder> cluster(HostAndPort seed) {
    RedisClusterClient lettuce = RedisClusterClient.create(lettuceUri(seed).build());
    lettuce.setOptions(ClusterClientOptions.builder(lettuceOptions()).build());
    add(lettuce);
    add(new redis.clients.jedis.JedisCluster(Set.of(seed), serverConfig()));
    if (has("RedisClusterClient")) {
      add(Jedis8.cluster(seed, serverConfig()));
    }
    return builders;
  }

  private void addLettuce(RedisClient client) {
    client.setOptions(lettuceOptions());
    add(client);
  }

  private void add(AbstractRedisClient client) {
    add(client, RedisMutexBuilder.borrowLettuce(client));
  }

  private void add(UnifiedJedis client) {
    add(client, RedisMutexBuilder.borrowJedis(client));
  }

  private void add(Pool<Jedis> pool) {
    add(pool, RedisMutexBuilder.borrowJedisPool(pool));
  }

  private void add(AutoCloseable client, RedisMutexBuilder builder) {
    closing.accept(client);
    builders.put(client.getClass().getName(), builder);
  }

  private RedisURI.Builder lettuceUri(HostAndPort server) {
    return secured(RedisURI.Builder.redis(server.getHost(), server.getPort()));
  }

  private RedisURI.Builder secured(RedisURI.Builder uri) {
    return uri.withSsl(certificates != null)
        .withAuthentication(USER, PASSWORD)
        .withDatabase(database);
  }

  private ClientOptions lettuceOptions() {
    SslOptions.Builder tls = SslOptions.builder();
    if (certificates != null) {
      tls.sslContext(context -> context.trustManager(certificates.caFile().toFile()));
    }
    // Clients with TLS also renew their credentials, which takes the newer protocol.
    return ClientOptions.builder()
        .sslOptions(tls.build())
        .reauthenticateBehavior(
            certificates == null
                ? ReauthenticateBehavior.DEFAULT
                : ReauthenticateBehavior.ON_NEW_CREDENTIALS)
        .build();
  }

  private JedisClientConfig serverConfig() {
    return jedisConfig().user(USER).password(PASSWORD).database(database).build();
  }

  private DefaultJedisClientConfig.Builder jedisConfig() {
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder().timeoutMillis(10_000);
    return certificates == null
        ? config
        : config.ssl(true).sslSocketFactory(certificates.clientContext().getSocketFactory());
  }

  private static boolean has(String name) {
    return UnifiedJedis.class.getResource(name + ".class") != null;
  }

  private static Class<? extends UnifiedJedis> jedisClass(String name)
      throws ClassNotFoundException {
    return Class.forName("redis.clients.jedis." + name).asSubclass(UnifiedJedis.class);
  }

  /** Loaded only where these classes are. */
  private static final class Jedis8 {
    static UnifiedJedis single(HostAndPort server, JedisClientConfig config) {
      return redis.clients.jedis.RedisClient.builder()
          .hostAndPort(server)
          .clientConfig(config)
          .build();
    }

    static UnifiedJedis sentinel(
        Set<HostAndPort> sentinels, JedisClientConfig servers, JedisClientConfig config) {
      return redis.clients.jedis.RedisSentinelClient.builder()
          .masterName(RedisSentinel.MASTER)
          .sentinels(sentinels)
          .sentinelClientConfig(config)
          .clientConfig(servers)
          .build();
    }

    static UnifiedJedis cluster(HostAndPort seed, JedisClientConfig config) {
      return redis.clients.jedis.RedisClusterClient.builder()
          .nodes(Set.of(seed))
          .clientConfig(config)
          .build();
    }
  }
}
