package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.SlotMigration;
import java.util.List;

/** Three shards with a replica each. "The primary" is that of the round's lock. */
final class ClusterRedis extends Servers<RedisServer> {
  private final RedisCluster cluster;
  private final Primaries primaries;

  ClusterRedis(RedisCluster cluster, History history) {
    super(cluster, AnyRedis.WORKERS);
    this.cluster = cluster;
    primaries =
        new Primaries(history, lock -> cluster.primaryOf(cluster.slotOf(AnyRedis.keyOf(lock))));
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        kill("the primary", this::primary),
        freeze("the primary", this::primary),
        cutFromWorkers("the primary", this::primary),
        kill("a replica", scene -> scene.anyOf(cluster.replicas())),
        Fault.alone("fail over from a dead primary to a replica that lags", this::failOver),
        Fault.alone("switch over in good order", this::switchOver),
        Fault.alone("migrate the lock's slot", this::migrate));
  }

  @Override
  public void settle() {
    cluster.awaitReady();
    primaries.noteFailovers();
  }

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(cluster.primaries());
  }

  private RedisServer primary(Scene scene) {
    return primaries.of(scene.pinned().lock());
  }

  private Fault.Repair failOver(Scene scene) throws InterruptedException {
    RedisServer old = primary(scene);
    cluster.pauseReplication();
    Thread.sleep(scene.dice().nextLong(scene.stage().lease().toMillis() / 2));
    cluster.failOver(old);
    primaries.noteFailovers();
    return () -> {
      old.restart();
      cluster.resumeReplication();
    };
  }

  private Fault.Repair switchOver(Scene scene) {
    cluster.switchOver(primary(scene));
    primaries.noteOrderlyMove();
    return Fault.Repair.NONE;
  }

  /** The slot stays half moved for as long as the fault lasts. */
  private Fault.Repair migrate(Scene scene) {
    RedisServer source = primary(scene);
    RedisServer target =
        scene.anyOf(cluster.primaries().stream().filter(node -> !node.equals(source)).toList());
    int slot = cluster.slotOf(AnyRedis.keyOf(scene.pinned().lock()));
    SlotMigration migration = cluster.beginMigration(slot, target);
    migration.moveKeys(1);
    return () -> {
      migration.finish();
      primaries.noteOrderlyMove();
    };
  }
}
