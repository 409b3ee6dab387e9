package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.testkit.server.RedisServer;
import java.util.List;

/** What the Redis deployments have in common. */
final class AnyRedis {
  /** The options of three workers, so that both drivers contend in every run. */
  static final List<String> WORKERS = List.of("client=lettuce", "client=jedis", "client=jedis");

  /** Far more than the locks need, so that only a fault fills it. */
  static final int MAX_MEMORY = 16 << 20;

  /** For so many leases a promoted replica grants nothing. */
  static final double PROMOTION_WAIT = 1.5;

  private AnyRedis() {}

  /** Returns the settings of a typical hosted server. */
  static RedisServer.Builder settings() {
    return RedisServer.builder()
        .local()
        .arguments("--maxmemory", String.valueOf(MAX_MEMORY), "--maxmemory-policy", "volatile-lru");
  }

  static String keyOf(String lock) {
    return "dmutex:" + lock;
  }

  /** Every key that belongs to a lock has its name in it; the token counters have not. */
  static List<String> storedOn(List<RedisServer> servers) {
    return servers.stream()
        .flatMap(
            server ->
                Locks.NAMES.stream()
                    .flatMap(lock -> server.command("KEYS", "*" + lock + "*").stream())
                    .map(key -> "the key " + key + " on " + server))
        .toList();
  }
}
