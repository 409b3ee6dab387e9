package io.dmutex.comparison.faults.deployment;

import io.dmutex.testkit.server.PostgresReplication;
import io.dmutex.testkit.server.ZooKeeperEnsemble;
import java.util.List;
import java.util.function.Supplier;

/** A backend in one topology: one row of the results. */
public record Target(String name, Supplier<Deployment> starter) {
  /** One Redis and two workers on Jedis, which starts soonest. */
  public static final Target LIGHTEST =
      new Target("redis", () -> new SingleRedis(List.of("client=jedis", "client=jedis")));

  /** Every backend and topology. */
  public static final List<Target> ALL =
      List.of(
          new Target("redis", () -> new SingleRedis(AnyRedis.WORKERS)),
          new Target("redis-sentinel", () -> new SentinelRedis(0)),
          new Target("redis-sentinel-ack", () -> new SentinelRedis(1)),
          new Target("redis-cluster", ClusterRedis::new),
          new Target("redlock", () -> new Redlock()),
          new Target("zookeeper", () -> new SingleZooKeeper()),
          new Target("zookeeper-ensemble", () -> new Ensemble(ZooKeeperEnsemble.start())),
          new Target("postgres", () -> new Postgres(PostgresReplication.start())),
          new Target("central", () -> new NativeGroup("central")),
          new Target("ricart-agrawala", () -> new NativeGroup("ricart-agrawala")),
          new Target("token-ring", () -> new NativeGroup("token-ring")));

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
