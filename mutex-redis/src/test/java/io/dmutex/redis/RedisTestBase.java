package io.dmutex.redis;

import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ServerExtension;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import redis.clients.jedis.Jedis;

/** Gives each test a prefix of its own on the shared server. */
@ExtendWith(ServerExtension.class)
abstract class RedisTestBase extends ClientTestBase {
  /** So long that no heartbeat comes within a test. */
  static final String NO_HEARTBEAT = "lease=1h";

  final String prefix = "test-" + UUID.randomUUID().toString().substring(0, 8) + ":";
  RedisServer server;

  @BeforeEach
  final void useServer(RedisServer shared) {
    server = shared;
  }

  final MutexClient client(String... options) {
    return connect(server.uri() + "?restart-wait=0s&prefix=" + prefix, options);
  }

  /** Returns a plain connection, for looking at and changing keys from outside. */
  final Jedis outsider() {
    return closing(new Jedis(server.host(), server.port(), (int) PATIENCE.toMillis()));
  }
}
