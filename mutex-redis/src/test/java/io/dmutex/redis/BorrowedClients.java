package io.dmutex.redis;

import java.util.Set;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.UnifiedJedis;

/** Creates an application's Jedis client in the way that the version on the class path offers. */
public final class BorrowedClients {
  private BorrowedClients() {}

  public static UnifiedJedis jedis(String host, int port) throws ReflectiveOperationException {
    try {
      return Class.forName("redis.clients.jedis.JedisPooled")
          .asSubclass(UnifiedJedis.class)
          .getConstructor(String.class, int.class)
          .newInstance(host, port);
    } catch (ClassNotFoundException removedInJedis8) {
      return (UnifiedJedis)
          Class.forName("redis.clients.jedis.RedisClient")
              .getMethod("create", String.class, int.class)
              .invoke(null, host, port);
    }
  }

  @SuppressWarnings("deprecation") // Its successor is too new for Spring Boot 3.5.
  public static UnifiedJedis jedisCluster(String host, int port) {
    return new redis.clients.jedis.JedisCluster(Set.of(new HostAndPort(host, port)));
  }
}
