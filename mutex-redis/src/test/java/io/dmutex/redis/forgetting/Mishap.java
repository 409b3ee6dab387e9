package io.dmutex.redis.forgetting;

import io.dmutex.testkit.server.RedisServer;

/** The ways in which one server loses a lock's key. */
enum Mishap {
  FLUSH,
  EMPTY_RESTART,
  /** The snapshot is the last that the test saved. */
  OLD_SNAPSHOT,
  EVICTION_OF_KEYS_THAT_EXPIRE,
  EVICTION_OF_ALL_KEYS;

  /** Returns settings under which a server comes back with its last snapshot. */
  static RedisServer.Builder settings() {
    return RedisServer.builder().local().arguments("--appendonly", "no");
  }

  void befall(RedisServer server) {
    switch (this) {
      case FLUSH -> server.command("FLUSHALL");
      case EMPTY_RESTART -> server.restartEmpty();
      case OLD_SNAPSHOT -> {
        server.kill();
        server.restart();
      }
      case EVICTION_OF_KEYS_THAT_EXPIRE -> spike(server, "volatile-lru");
      case EVICTION_OF_ALL_KEYS -> spike(server, "allkeys-lru");
    }
  }

  private static void spike(RedisServer server, String policy) {
    server.command("CONFIG", "SET", "maxmemory-policy", policy);
    server.command("CONFIG", "SET", "maxmemory", "1");
    // A server evicts before it runs a command.
    while (server.command("INFO", "stats").get(0).contains("evicted_keys:0\r")) {
      Thread.onSpinWait();
    }
    server.command("CONFIG", "SET", "maxmemory", "0");
  }
}
