package io.dmutex.cli.internal.command;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import java.time.Duration;

/** A client for one short command, which does not wait long for a dead backend when it ends. */
final class Connection implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

  final MutexClient client;
  final Duration timeout;

  Connection(String uri) {
    MutexUri parsed = MutexUri.parse(uri);
    if (parsed.scheme().equals("memory")) {
      throw new Exit(
          Exit.USAGE,
          "memory:// lives in one process, so it would exclude no other command;"
              + " use a backend such as redis://localhost:6379");
    }
    timeout = parsed.settings().timing().timeout();
    // Lettuce loads Netty and Reactor, which takes longer than all the rest of a short run.
    boolean jedis =
        MutexClients.moduleOf(parsed).orElse("").equals("mutex-redis")
            && parsed.option("client").isEmpty();
    client = MutexClients.connect(jedis ? parsed.withOption("client", "jedis") : parsed);
  }

  /** Withdraws what is still queued. What a silent backend keeps, it drops within a lease. */
  @Override
  public void close() {
    Thread closer = new Thread(client::close, "dmutex-close");
    closer.setDaemon(true);
    closer.start();
    try {
      closer.join(CLOSE_TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
