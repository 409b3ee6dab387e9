package io.dmutex.cli.internal.command;

import io.dmutex.MutexClient;
import io.dmutex.internal.config.MutexUri;
import java.time.Duration;
import java.util.regex.Pattern;

/** A client for one short command, which does not wait long for a dead backend when it ends. */
final class Connection implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
  private static final Pattern REDIS = Pattern.compile("redis.*|redlocks?");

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
    boolean jedis = REDIS.matcher(parsed.scheme()).matches() && parsed.option("client").isEmpty();
    client = MutexClient.connect(jedis ? withOption(uri, "client=jedis") : uri);
  }

  private static String withOption(String uri, String option) {
    return uri.strip() + (uri.contains("?") ? "&" : "?") + option;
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
