package io.dmutex.testkit.server;

import java.util.function.Function;

/** Independent Redis servers for Redlock. */
public final class RedlockServers extends RedisTopology {
  private RedlockServers() {}

  /** Starts so many servers, at least three. */
  public static RedlockServers start(int count) {
    return start(count, RedisServer.builder());
  }

  /** Does the same, with these settings on every server. */
  public static RedlockServers start(int count, RedisServer.Builder settings) {
    if (count < 3) {
      throw new IllegalArgumentException("Redlock needs at least three servers, not " + count);
    }
    RedlockServers topology = new RedlockServers();
    topology.form(
        () -> {
          for (int i = 0; i < count; i++) {
            topology.add(settings.member().start());
          }
        });
    return topology;
  }

  @Override
  String uriWith(Function<TestServer, String> address) {
    return access().uri("redlock", "redlocks", addresses(servers(), address));
  }

  @Override
  boolean isReady() {
    return true;
  }
}
