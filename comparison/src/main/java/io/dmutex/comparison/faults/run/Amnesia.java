package io.dmutex.comparison.faults.run;

import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisTopology;
import io.dmutex.testkit.server.RedlockServers;
import io.dmutex.testkit.server.Route;

/** Redis servers that can be made to forget a grant. Each step returns what it did, in words. */
interface Amnesia extends AutoCloseable {
  RedisTopology topology();

  /** Sees to it that a grant on this route is stored no more often than it must be. */
  String stopCopying(Route route);

  /** Replaces a server that has the grant with one that has not. */
  String forget();

  /** Tells whether the documented exception covers that. */
  boolean isExempt();

  @Override
  default void close() {
    topology().close();
  }

  static Amnesia ofSentinel() {
    return new Failover(RedisSentinel.start());
  }

  static Amnesia ofRedlock() {
    return new EmptyRestart(RedlockServers.start(3));
  }

  record Failover(@Override RedisSentinel topology) implements Amnesia {
    @Override
    public String stopCopying(Route route) {
      topology.pauseReplication();
      return "Replication stops.";
    }

    @Override
    public String forget() {
      topology.primary().kill();
      topology.switchOver(); // Sooner than the sentinels would by themselves.
      topology.resumeReplication();
      return "A's traffic stalls, the primary is killed, and a replica is promoted.";
    }

    @Override
    public boolean isExempt() {
      return true;
    }
  }

  record EmptyRestart(@Override RedlockServers topology) implements Amnesia {
    @Override
    public String stopCopying(Route route) {
      route.proxies().get(2).refuse();
      return "A reaches only two of the three servers.";
    }

    @Override
    public String forget() {
      topology.servers().get(0).restartEmpty();
      return "A's traffic stalls, and one of its two servers restarts empty.";
    }

    @Override
    public boolean isExempt() {
      return false;
    }
  }
}
