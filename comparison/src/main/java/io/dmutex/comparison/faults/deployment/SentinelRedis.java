package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import java.io.UncheckedIOException;
import java.util.List;

/** A primary, two replicas and three sentinels. */
final class SentinelRedis extends Servers<RedisServer> {
  private final RedisSentinel topology;
  private final Primaries primaries;

  SentinelRedis(RedisSentinel topology, History history, int acknowledgements) {
    super(
        topology,
        AnyRedis.WORKERS.stream().map(driver -> driver + "&replicas=" + acknowledgements).toList());
    this.topology = topology;
    primaries = new Primaries(history, lock -> topology.primary());
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        kill("the primary", scene -> topology.primary()),
        freeze("the primary", scene -> topology.primary()),
        cutFromWorkers("the primary", scene -> topology.primary()),
        kill("a replica", scene -> scene.anyOf(topology.replicas())),
        kill("a sentinel", scene -> scene.anyOf(topology.sentinels())),
        Fault.alone("fail over from a dead primary", scene -> failOver()),
        Fault.alone("fail over to a replica that lags", this::switchToLaggard));
  }

  @Override
  public void settle() {
    topology.awaitReady();
    primaries.noteFailovers();
  }

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(List.of(topology.primary()));
  }

  private Fault.Repair failOver() {
    RedisServer old = topology.primary();
    topology.failOver();
    primaries.noteFailovers();
    return () -> {
      old.restart();
      demote(old);
    };
  }

  /** The old primary lives on, so for a while there are two. */
  private Fault.Repair switchToLaggard(Scene scene) throws InterruptedException {
    RedisServer old = topology.primary();
    topology.pauseReplication();
    Thread.sleep(scene.dice().nextLong(scene.stage().lease().toMillis()));
    topology.switchOver();
    History history = scene.stage().history();
    history.add(new Event.Deposed(history.now()));
    primaries.noteFailovers();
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
