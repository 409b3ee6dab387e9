package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.PostgresReplication;
import io.dmutex.testkit.server.PostgresServer;
import java.util.List;
import java.util.stream.Stream;

/** A PostgreSQL primary with an asynchronous standby. Killing a server is a crash. */
final class Postgres extends Servers<PostgresServer> {
  /** For so many leases a server grants nothing after a crash or a promotion. */
  private static final double RECOVERY_WAIT = 1.25;

  private final PostgresReplication topology;

  Postgres(PostgresReplication topology) {
    super(topology, THREE_WORKERS);
    this.topology = topology;
  }

  @Override
  public List<Fault> faults() {
    Stream<Fault> lossesOfData =
        Stream.of(
            Fault.harmless("crash the primary and restart it at once", this::crash),
            Fault.harmless("promote a standby that never saw the hold", this::promote)
                .forgetful()
                .preparedBy(topology::pauseReplication),
            Fault.alone("restart both servers empty", this::restartEmpty).forgetful());
    return concat(
        List.of(
            kill("the primary", scene -> topology.primary()),
            freeze("the primary", scene -> topology.primary()),
            cutFromWorkers("the primary", scene -> topology.primary()),
            kill("the standby", scene -> topology.standby()),
            Fault.harmless("end every session", this::endSessions),
            Fault.alone("promote a standby that lags", this::promoteLaggard).forgetful()),
        lossesOfData.flatMap(fault -> fault.alsoWithHolderCutOff().stream()).toList());
  }

  @Override
  public void settle() {
    topology.awaitReady();
  }

  @Override
  public List<String> stored() {
    return topology
        .primary()
        .sql("select 'the row ' || id || ' of ' || encode(name, 'escape') from dmutex.attempts");
  }

  /** Commits that had not reached the disk are gone. A minimum hold must not be among them. */
  private Fault.Repair crash(Scene scene) {
    scene.pauseFor(
        () -> {
          topology.primary().kill();
          topology.primary().restart();
        });
    scene.withhold(RECOVERY_WAIT);
    return Fault.Repair.NONE;
  }

  private Fault.Repair promoteLaggard(Scene scene) throws InterruptedException {
    topology.pauseReplication();
    Thread.sleep(scene.dice().nextLong(scene.stage().lease().toMillis()));
    return promote(scene);
  }

  private Fault.Repair promote(Scene scene) {
    scene.pauseFor(topology::failOver);
    scene.withhold(RECOVERY_WAIT);
    return topology::rebuildStandby;
  }

  private Fault.Repair restartEmpty(Scene scene) {
    topology.restartEmpty();
    scene.withhold(1);
    return Fault.Repair.NONE;
  }

  private Fault.Repair endSessions(Scene scene) {
    topology
        .primary()
        .sql(
            "select pg_terminate_backend(pid) from pg_stat_activity"
                + " where backend_type = 'client backend' and pid <> pg_backend_pid()");
    return Fault.Repair.NONE;
  }
}
