package io.dmutex.comparison.faults.run;

import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedisTopology;
import io.dmutex.testkit.server.RedlockServers;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ClientKillParams;

/** Redis servers, of which one can be cut off from the others together with a client. */
interface Partition extends AutoCloseable {
  RedisTopology topology();

  /** Cuts one server off from the other servers, and returns it. It keeps running. */
  RedisServer isolateServer();

  @Override
  default void close() {
    topology().close();
  }

  static Partition ofSentinel() {
    return new OfSentinel(
        RedisSentinel.start(2, RedisServer.builder().user("locks", "secret", "~* &* +@all")));
  }

  static Partition ofRedlock() {
    return new OfRedlock(RedlockServers.start(3));
  }

  record OfSentinel(@Override RedisSentinel topology) implements Partition {
    /**
     * No proxy lies between the servers, so the primary locks the others out instead. They log in
     * as the default user, and the clients as another.
     */
    @Override
    public RedisServer isolateServer() {
      RedisServer primary = topology.primary();
      try (Jedis admin = new Jedis(primary.host(), primary.port())) {
        admin.auth("locks", "secret");
        admin.aclSetUser("default", "off");
        admin.clientKill(ClientKillParams.clientKillParams().user("default"));
      }
      return primary;
    }
  }

  record OfRedlock(@Override RedlockServers topology) implements Partition {
    /** They never talk to each other. */
    @Override
    public RedisServer isolateServer() {
      return topology.servers().get(0);
    }
  }
}
