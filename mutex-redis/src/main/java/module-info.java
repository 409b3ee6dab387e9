/** Locks on Redis. */
@SuppressWarnings("requires-automatic") // Lettuce and Jedis have stable names, but no descriptors.
module io.dmutex.redis {
  requires transitive io.dmutex;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.resolver;
  requires io.netty.transport;
  requires lettuce.core;
  requires org.slf4j;
  requires static org.apache.commons.pool2;
  requires static redis.clients.jedis;

  // Lettuce needs these, and cannot say so itself.
  requires io.netty.resolver.dns;
  requires jdk.net;

  exports io.dmutex.redis;

  provides io.dmutex.spi.BackendProvider with
      io.dmutex.redis.internal.RedisProvider;
}
