package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.testkit.server.RedisServer;
import java.util.List;

/** One Redis server with an append-only file. */
final class SingleRedis extends Servers<RedisServer> {
  SingleRedis(List<String> workers) {
    super(RedisServer.startLocal(), workers);
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        kill("the server", scene -> servers.get(0)),
        freeze("the server", scene -> servers.get(0)),
        cutFromWorkers("the server", scene -> servers.get(0)),
        Fault.alone("restart the server empty", this::wipe));
  }

  @Override
  public void settle() {}

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(servers);
  }

  private Fault.Repair wipe(Scene scene) {
    History history = scene.stage().history();
    long from = history.now();
    servers.get(0).restartEmpty();
    for (String lock : Locks.NAMES) {
      history.add(new Event.KeyLost(history.now(), from, lock, null, "restart without data"));
    }
    return Fault.Repair.NONE;
  }
}
