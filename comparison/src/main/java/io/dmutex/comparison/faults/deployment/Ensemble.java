package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import io.dmutex.testkit.server.ZooKeeperEnsemble;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.util.List;
import java.util.stream.IntStream;

/** Three ZooKeeper servers. */
final class Ensemble extends Servers<ZooKeeperServer> {
  private final ZooKeeperEnsemble ensemble;

  Ensemble(ZooKeeperEnsemble ensemble) {
    super(ensemble, THREE_WORKERS);
    this.ensemble = ensemble;
  }

  @Override
  public List<Fault> faults() {
    return concat(
        List.of(
            kill("the leader", scene -> ensemble.leader()),
            Fault.alone(
                "restart each server in turn",
                scene -> {
                  ensemble.rollingRestart();
                  return Fault.Repair.NONE;
                }),
            kill("the holder's server", this::serverOfHolder),
            freeze("the leader", scene -> ensemble.leader()),
            freeze("the holder's server", this::serverOfHolder),
            cutFromWorkers("the holder's server", this::serverOfHolder),
            Fault.ofServer(
                "cut the leader off from the quorum", scene -> isolate(ensemble.leader())),
            Fault.ofServer(
                "cut the holder's server off from the quorum",
                scene -> isolate(serverOfHolder(scene)))),
        SingleZooKeeper.emptyRestart("every server", ensemble::restartEmpty, servers.get(0)));
  }

  @Override
  public void settle() {
    ensemble.awaitReady();
  }

  @Override
  public List<String> stored() {
    return SingleZooKeeper.lockNodesOn(ensemble.leader());
  }

  private Fault.Repair isolate(ZooKeeperServer member) {
    Faults links = ensemble.quorumLinks(member);
    links.cut();
    return links::heal;
  }

  /** Any server will do if another fault has just ended the holder's connection. */
  private ZooKeeperServer serverOfHolder(Scene scene) {
    List<FaultProxy> links = scene.pinned().worker().seat().outgoing();
    return servers.get(
        IntStream.range(0, links.size())
            .filter(i -> links.get(i).openConnections() > 0)
            .findFirst()
            .orElse(0));
  }
}
