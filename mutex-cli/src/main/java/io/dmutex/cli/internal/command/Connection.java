package io.dmutex.cli.internal.command;

import io.dmutex.MutexClient;
import io.dmutex.spi.MutexUri;
import java.time.Duration;
import java.util.regex.Pattern;

/** A client for one short command, which does not wait long for a dead backend when it ends. */
final class Connection implements AutoCloseable {
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);
  private static final Pattern REDIS = Pattern.compile("redis.*|redlocks?");

  final MutexClient client;
  final Duration timeout;

  Connection(String uri) {
    MutexUri parsed = MutexUri.parse(uri);
    timeout = parsed.timing().timeout();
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
      closer.join(CLOSE_PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
