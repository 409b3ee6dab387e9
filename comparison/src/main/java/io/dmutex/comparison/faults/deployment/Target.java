package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.history.History;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.ZooKeeperEnsemble;
import java.util.List;
import java.util.function.Function;

/** A backend in one topology: one row of the results. */
public record Target(String name, Function<History, Deployment> starter) {
  /** One Redis and two workers on Jedis, which starts soonest. */
  public static final Target LIGHTEST =
      new Target("redis", history -> new SingleRedis(List.of("client=jedis", "client=jedis")));

  /** Every backend and topology. */
  public static final List<Target> ALL =
      List.of(
          new Target("redis", history -> new SingleRedis(AnyRedis.WORKERS)),
          new Target(
              "redis-sentinel", history -> new SentinelRedis(RedisSentinel.start(), history, 0)),
          new Target(
              "redis-sentinel-ack",
              history -> new SentinelRedis(RedisSentinel.start(), history, 1)),
          new Target("redis-cluster", history -> new ClusterRedis(RedisCluster.start(), history)),
          new Target("redlock", history -> new Redlock()),
          new Target("zookeeper", history -> new SingleZooKeeper()),
          new Target("zookeeper-ensemble", history -> new Ensemble(ZooKeeperEnsemble.start())),
          new Target("central", history -> new NativeGroup("central")),
          new Target("ricart-agrawala", history -> new NativeGroup("ricart-agrawala")),
          new Target("token-ring", history -> new NativeGroup("token-ring")));

  /**
   * Finds one by its name, in any letter case.
   *
   * @throws IllegalArgumentException with the valid names, if there is none
   */
  public static Target named(String name) {
    return ALL.stream()
        .filter(target -> target.name().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Unknown backend \"" + name + "\"; use one of " + ALL));
  }

  @Override
  public String toString() {
    return name;
  }
}
