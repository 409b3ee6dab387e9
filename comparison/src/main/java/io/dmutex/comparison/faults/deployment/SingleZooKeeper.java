package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.util.List;

/** One ZooKeeper server, in a JVM of its own. */
final class SingleZooKeeper extends Servers<ZooKeeperServer> {
  SingleZooKeeper() {
    super(ZooKeeperServer.builder().ownJvm().start(), THREE_WORKERS);
  }

  static List<String> lockNodesOn(ZooKeeperServer server) {
    return server.nodes().stream()
        .filter(path -> path.contains("-lock-"))
        .map(path -> "the node " + path)
        .toList();
  }

  /** Every session is gone, and nothing is granted for a lease. */
  static List<Fault> emptyRestart(String whom, Runnable restart, ZooKeeperServer anyServer) {
    return Fault.alone(
            "restart " + whom + " empty",
            scene -> {
              restart.run();
              // On a busy machine a new JVM says that it serves seconds before it can open a
              // session. The wait cannot begin earlier than that, and this opens one.
              anyServer.nodes();
              scene.withhold(1);
              return Fault.Repair.NONE;
            })
        .forgetful()
        .alsoWithHolderCutOff();
  }

  @Override
  public List<Fault> faults() {
    return concat(
        List.of(
            kill("the server", scene -> servers.get(0)),
            freeze("the server", scene -> servers.get(0)),
            cutFromWorkers("the server", scene -> servers.get(0))),
        emptyRestart("the server", servers.get(0)::restartEmpty, servers.get(0)));
  }

  @Override
  public void settle() {}

  @Override
  public List<String> stored() {
    return lockNodesOn(servers.get(0));
  }
}
