package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.SlotMigration;
import java.util.ArrayList;
import java.util.List;

/** Three shards with a replica each. "The primary" is that of the round's lock. */
final class ClusterRedis extends Servers<RedisServer> {
  private final RedisCluster cluster;

  ClusterRedis() {
    this(RedisCluster.start(1, AnyRedis.settings()));
  }

  private ClusterRedis(RedisCluster cluster) {
    super(cluster, AnyRedis.WORKERS);
    this.cluster = cluster;
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults =
        new ArrayList<>(
            List.of(
                kill("the primary", this::primary).forgetful(),
                freeze("the primary", this::primary).forgetful(),
                cutFromWorkers("the primary", this::primary),
                kill("a replica", scene -> scene.anyOf(cluster.replicas())),
                Fault.alone("fail over from a dead primary to a replica that lags", this::failOver)
                    .forgetful(),
                Fault.alone("switch over in good order", this::switchOver),
                Fault.alone("migrate the lock's slot", this::migrate)));
    faults.addAll(
        Fault.harmless("fail over to a replica that never saw the hold", this::takeOver)
            .forgetful()
            .preparedBy(cluster::pauseReplication)
            .alsoWithHolderCutOff());
    return concat(
        faults,
        new RedisDataLoss(
                "the primary",
                scene -> List.of(primary(scene)),
                cluster::primaries,
                cluster::awaitReady,
                AnyRedis.PROMOTION_WAIT)
            .faults());
  }

  @Override
  public void settle() {
    cluster.awaitReady();
  }

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(cluster.primaries());
  }

  private RedisServer primary(Scene scene) {
    return cluster.primaryOf(cluster.slotOf(AnyRedis.keyOf(scene.pinned().lock())));
  }

  private Fault.Repair failOver(Scene scene) throws InterruptedException {
    RedisServer old = primary(scene);
    cluster.pauseReplication();
    Thread.sleep(scene.dice().nextLong(scene.stage().lease().toMillis() / 2));
    cluster.failOver(old);
    scene.withhold(AnyRedis.PROMOTION_WAIT);
    return () -> {
      old.restart();
      cluster.resumeReplication();
    };
  }

  private Fault.Repair switchOver(Scene scene) {
    cluster.switchOver(primary(scene));
    scene.withhold(AnyRedis.PROMOTION_WAIT);
    return Fault.Repair.NONE;
  }

  /** Unlike an election, this is over before the hold has run out. */
  private Fault.Repair takeOver(Scene scene) {
    cluster.replicasOf(primary(scene)).get(0).command("CLUSTER", "FAILOVER", "TAKEOVER");
    scene.withhold(AnyRedis.PROMOTION_WAIT);
    cluster.resumeReplication();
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
    return migration::finish;
  }
}
