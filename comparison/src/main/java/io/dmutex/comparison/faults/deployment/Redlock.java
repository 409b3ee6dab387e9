package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.worker.HoldKind;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedlockServers;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Three independent servers. */
final class Redlock extends Servers<RedisServer> {
  Redlock() {
    super(RedlockServers.start(3, AnyRedis.settings()), AnyRedis.WORKERS);
  }

  @Override
  public List<Fault> faults() {
    return concat(
        List.of(
            kill("a server", this::any),
            freeze("a server", this::any),
            cutFromWorkers("a server", this::any),
            killAll(),
            Fault.ofServer(
                    "restart a server empty",
                    scene -> {
                      any(scene).restartEmpty();
                      return Fault.Repair.NONE;
                    })
                .forgetful()),
        new RedisDataLoss("every server", scene -> servers, () -> servers, () -> {}, 1).faults());
  }

  @Override
  public List<Seat> seats() {
    Set<HoldKind> offered = EnumSet.complementOf(EnumSet.of(HoldKind.PERMIT));
    return super.seats().stream().map(seat -> seat.withHolds(offered)).toList();
  }

  @Override
  public void settle() {}

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(servers);
  }

  private RedisServer any(Scene scene) {
    return scene.anyOf(servers);
  }
}
