package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.testkit.server.RedisServer;
import java.util.List;

/** One Redis server with an append-only file. */
final class SingleRedis extends Servers<RedisServer> {
  SingleRedis(List<String> workers) {
    super(AnyRedis.settings().start(), workers);
  }

  @Override
  public List<Fault> faults() {
    return concat(
        List.of(
            kill("the server", scene -> servers.get(0)),
            freeze("the server", scene -> servers.get(0)),
            cutFromWorkers("the server", scene -> servers.get(0))),
        new RedisDataLoss("the server", scene -> servers, () -> servers, () -> {}, 1).faults());
  }

  @Override
  public void settle() {}

  @Override
  public List<String> stored() {
    return AnyRedis.storedOn(servers);
  }
}
