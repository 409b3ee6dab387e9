package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedlockServers;
import java.util.List;

/** Three independent servers. Losing one's keys excuses nothing. */
final class Redlock extends Servers<RedisServer> {
  Redlock() {
    super(RedlockServers.start(3), AnyRedis.WORKERS);
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        kill("a server", this::any),
        freeze("a server", this::any),
        cutFromWorkers("a server", this::any),
        killAll(),
        Fault.ofServer(
            "restart a server empty",
            scene -> {
              any(scene).restartEmpty();
              return Fault.Repair.NONE;
            }));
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
