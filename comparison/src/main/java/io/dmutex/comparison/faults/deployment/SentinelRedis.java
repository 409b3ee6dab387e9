package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** A primary, two replicas and three sentinels. */
final class SentinelRedis extends Servers<RedisServer> {
  private static final Duration FAILOVER_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(50);

  private final RedisSentinel topology;
  private final int acknowledgements;

  SentinelRedis(int acknowledgements) {
    this(RedisSentinel.start(2, AnyRedis.settings()), acknowledgements);
  }

  private SentinelRedis(RedisSentinel topology, int acknowledgements) {
    super(
        topology,
        AnyRedis.WORKERS.stream().map(driver -> driver + "&replicas=" + acknowledgements).toList());
    this.topology = topology;
    this.acknowledgements = acknowledgements;
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults =
        new ArrayList<>(
            List.of(
                kill("the primary", scene -> topology.primary()).forgetful(),
                freeze("the primary", scene -> topology.primary()).forgetful(),
                cutFromWorkers("the primary", scene -> topology.primary()),
                kill("a replica", scene -> scene.anyOf(topology.replicas())),
                kill("a sentinel", scene -> scene.anyOf(topology.sentinels())),
                Fault.alone("fail over from a dead primary", this::failOver).forgetful(),
                Fault.alone("fail over to a replica that lags", this::switchToLaggard)
                    .forgetful()));
    if (acknowledgements == 0) { // Otherwise nothing is granted while replication stands still.
      faults.addAll(
          Fault.harmless("fail over to a replica that never saw the hold", this::switchOver)
              .forgetful()
              .preparedBy(topology::pauseReplication)
              .alsoWithHolderCutOff());
    }
    Supplier<List<RedisServer>> primary = () -> List.of(topology.primary());
    return concat(
        faults,
        new RedisDataLoss(
                "the primary",
                scene -> primary.get(),
                primary,
                this::awaitNoFailover,
                AnyRedis.PROMOTION_WAIT)
            .faults());
  }

  @Override
  public void settle() {
    topology.awaitReady();
  }

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(List.of(topology.primary()));
  }

  /** On a busy machine a restart can take so long that the sentinels begin to fail over. */
  private void awaitNoFailover() {
    long deadline = System.nanoTime() + FAILOVER_TIMEOUT.toNanos();
    while (topology.sentinels().stream().anyMatch(SentinelRedis::doubtsPrimary)) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("the sentinels found no primary after a restart");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  private static boolean doubtsPrimary(RedisServer sentinel) {
    List<String> facts = sentinel.command("SENTINEL", "MASTER", RedisSentinel.MASTER);
    String flags = facts.get(facts.indexOf("flags") + 1);
    return flags.contains("_down") || flags.contains("failover");
  }

  private Fault.Repair failOver(Scene scene) {
    RedisServer old = topology.primary();
    topology.failOver();
    scene.withhold(AnyRedis.PROMOTION_WAIT);
    return () -> {
      old.restart();
      demote(old);
    };
  }

  private Fault.Repair switchToLaggard(Scene scene) throws InterruptedException {
    topology.pauseReplication();
    Thread.sleep(scene.dice().nextLong(scene.stage().lease().toMillis()));
    return switchOver(scene);
  }

  /** The old primary lives on, so for a while there are two. */
  private Fault.Repair switchOver(Scene scene) {
    RedisServer old = topology.primary();
    topology.switchOver();
    scene.withhold(AnyRedis.PROMOTION_WAIT);
    topology.resumeReplication();
    return () -> demote(old);
  }

  /** The sentinels would do the same, some ten seconds later. */
  private void demote(RedisServer old) {
    RedisServer primary = topology.primary();
    if (!primary.equals(old)) {
      try {
        old.command("REPLICAOF", primary.host(), String.valueOf(primary.port()));
        old.command("CONFIG", "REWRITE");
      } catch (UncheckedIOException hungUp) {
        // A sentinel came first: it closes every connection of a server that it demotes.
      }
    }
  }
}
