package io.dmutex.redis.internal.driver.jedis;

import static io.dmutex.redis.internal.driver.ClientFields.find;
import static io.dmutex.redis.internal.driver.ClientFields.read;
import static io.dmutex.redis.internal.driver.ClientFields.refusal;
import static io.dmutex.redis.internal.driver.ClientFields.refuseOverrides;

import io.dmutex.internal.config.Address;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Borrowed;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.PooledObjectFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisFactory;
import redis.clients.jedis.JedisSentinelPool;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.providers.PooledConnectionProvider;
import redis.clients.jedis.providers.SentineledConnectionProvider;
import redis.clients.jedis.util.Pool;

/**
 * Reads the settings of each kind of Jedis client, or throws {@link IllegalArgumentException}. A
 * {@code UnifiedJedis} is known by its connection provider, since its subclasses change from one
 * version to the next.
 */
@SuppressWarnings("deprecation") // Applications still have JedisSentinelPool.
public final class JedisClients {
  private JedisClients() {}

  /** Reads a client that manages its connections itself. */
  public static Borrowed from(UnifiedJedis jedis) {
    Object provider = find(jedis, "provider", Object.class).orElse(jedis);
    refuseOverrides(
        provider, "getConnection", "getConnectionFromSlot", "defaultSentinelConnectionFactory");
    if (provider instanceof PooledConnectionProvider pooled) {
      return single(pooled.getPool(), Function.identity());
    }
    if (provider instanceof SentineledConnectionProvider sentineled) {
      return sentinel(sentineled);
    }
    if (provider instanceof ClusterConnectionProvider cluster) {
      return cluster(cluster);
    }
    throw refusal(
        jedis,
        "it is not on a pool for one server, on sentinels or on a cluster. A client that shards or"
            + " switches between databases by itself could take one lock on two of them");
  }

  /** Reads a pool of single connections. */
  public static Borrowed from(Pool<Jedis> pool) {
    return pool instanceof JedisSentinelPool sentinelPool
        ? sentinel(sentinelPool)
        : single(pool, Jedis::getConnection);
  }

  /** The pool's factory makes our connections too, whatever it does to set one up. */
  private static <T> Borrowed single(Pool<T> pool, Function<T, Connection> connectionOf) {
    refuseOverrides(pool, "getResource", "borrowObject");
    PooledObjectFactory<T> factory = pool.getFactory();
    return borrowed(
        Deployment.borrowed(Shape.SINGLE, addressIn(factory).stream().toList(), ""),
        endpoint -> connectionOf.apply(make(factory)));
  }

  private static Borrowed sentinel(JedisSentinelPool pool) {
    refuseOverrides(pool, "getResource", "borrowObject");
    if (pool.getFactory().getClass() != JedisFactory.class) {
      throw refusal(pool, "it has a connection factory of its own");
    }
    List<Address> sentinels = new ArrayList<>();
    String master = "";
    for (Object listener : read(pool, "masterListeners", Collection.class)) {
      master = read(listener, "masterName", String.class);
      sentinels.add(
          new Address(read(listener, "host", String.class), read(listener, "port", Integer.class)));
    }
    return borrowed(
        Deployment.borrowed(Shape.SENTINEL, sentinels, master),
        config(pool.getFactory(), "clientConfig"),
        config(pool, "sentinelClientConfig"));
  }

  private static Borrowed sentinel(SentineledConnectionProvider provider) {
    List<Address> sentinels = new ArrayList<>();
    for (Object listener : read(provider, "sentinelListeners", Collection.class)) {
      sentinels.add(addressOf(read(listener, "node", HostAndPort.class)));
    }
    return borrowed(
        Deployment.borrowed(Shape.SENTINEL, sentinels, read(provider, "masterName", String.class)),
        config(provider, "masterClientConfig"),
        config(provider, "sentinelClientConfig"));
  }

  private static Borrowed cluster(ClusterConnectionProvider provider) {
    Object cache = read(provider, "cache", Object.class);
    List<Address> nodes = new ArrayList<>();
    for (Object seed : read(cache, "startNodes", Collection.class)) {
      nodes.add(addressOf((HostAndPort) seed));
    }
    // The seeds may have gone since the client started.
    provider.getNodes().keySet().forEach(node -> nodes.add(addressOf(HostAndPort.from(node))));
    JedisClientConfig config = config(cache, "clientConfig");
    return borrowed(Deployment.borrowed(Shape.CLUSTER, nodes, ""), config, config);
  }

  private static Borrowed borrowed(
      Deployment deployment, JedisClientConfig servers, JedisClientConfig sentinels) {
    return borrowed(
        deployment,
        endpoint ->
            new Connection(
                new HostAndPort(endpoint.address().host(), endpoint.address().port()),
                endpoint.sentinel() ? sentinels : servers));
  }

  private static Borrowed borrowed(
      Deployment deployment, Function<Endpoint, Connection> connections) {
    return new Borrowed(
        deployment, (intervals, threads) -> new BorrowedJedis(connections, intervals, threads));
  }

  private static <T> T make(PooledObjectFactory<T> factory) {
    try {
      PooledObject<T> made = factory.makeObject();
      try {
        factory.activateObject(made);
      } catch (Exception e) {
        factory.destroyObject(made);
        throw e;
      }
      return made.getObject();
    } catch (Exception e) {
      throw JedisCalls.failure(e);
    }
  }

  /** Only names the server. It is unknown if the application makes the sockets itself. */
  private static Optional<Address> addressIn(Object factory) {
    return find(factory, "jedisSocketFactory", DefaultJedisSocketFactory.class)
        .or(
            () ->
                find(factory, "connectionBuilder", Object.class)
                    .flatMap(it -> find(it, "socketFactory", DefaultJedisSocketFactory.class)))
        .map(sockets -> addressOf(sockets.getHostAndPort()));
  }

  private static JedisClientConfig config(Object owner, String field) {
    return read(owner, field, JedisClientConfig.class);
  }

  private static Address addressOf(HostAndPort node) {
    return new Address(node.getHost(), node.getPort());
  }
}
