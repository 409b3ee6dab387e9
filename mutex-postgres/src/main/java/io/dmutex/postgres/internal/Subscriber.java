package io.dmutex.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.lease.Backoff;
import io.dmutex.internal.lease.Hint;
import io.dmutex.internal.lease.Intervals;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread and the connection that listen for a client's hints. The driver keeps a connection to
 * itself while it waits for notifications, so this cannot be the {@link Worker}'s.
 */
final class Subscriber implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);

  /** How soon it notices a close, on a connection that must go back to its pool unbroken. */
  private static final int WAIT_MILLIS = 100;

  /** The longest silence on a connection, which a firewall might otherwise forget. */
  static final long MAX_IDLE = SECONDS.toNanos(15);

  /** Any role may notify any channel, so a payload need not be one of ours. */
  private static final Pattern HINT =
      Pattern.compile("((?:[0-9a-f]{2})++) (" + Protocol.ID_PATTERN + ") (\\d{1,19}) (\\d{1,19})");

  /** Is called on the subscriber's thread. */
  interface Listener {
    void subscribed(boolean now);

    void hinted(Hint hint);

    void restartWaitBegan();
  }

  private final Database database;
  private final Intervals intervals;
  private final String channel;
  private final String listen;
  private final Listener listener;
  private final Backoff backoff;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Session session;
  private volatile long heardAt;

  Subscriber(Database database, PostgresSettings settings, String client, Listener listener) {
    this.database = database;
    this.listener = listener;
    intervals = new Intervals(settings.client().timing());
    channel = "hints_" + client;
    listen = "listen " + channel + "; listen " + settings.schema();
    backoff = new Backoff(intervals.retryDelay(), intervals.heartbeat());
  }

  @Override
  public void run() {
    try {
      do {
        Failures.contain(this::subscribe);
      } while (!closed.await(backoff.next(), NANOSECONDS));
    } catch (InterruptedException onlyByClose) {
      // The thread ends.
    }
  }

  /** The driver waits for ever for the rest of a notification that was cut off half-way. */
  void abortIfSilent() {
    if (System.nanoTime() - heardAt > 2 * intervals.heartbeat() + intervals.connectTimeout()) {
      abort();
    }
  }

  void close() {
    closed.countDown();
    Session open = session;
    if (open != null && !open.lent) {
      open.abort();
    }
  }

  void abort() {
    Session open = session;
    if (open != null) {
      open.abort();
    }
  }

  private void subscribe() {
    try {
      Session opened = database.connect();
      try {
        heardAt = System.nanoTime();
        session = opened;
        if (!opened.pooled) {
          listen(opened);
        }
      } finally {
        session = null;
        opened.close();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug(
          "No notifications from {}: {}",
          database.describe(),
          SqlFailures.reason(e instanceof SQLException sql ? sql : new SQLException(e)));
    }
  }

  private void listen(Session open) throws SQLException {
    open.setTimeout(intervals.replyTimeout());
    open.execute(listen);
    listener.subscribed(true);
    try {
      while (closed.getCount() > 0) {
        open.notifications(WAIT_MILLIS).forEach(this::deliver);
        // It shows that the connection lives, also to the server's idle_session_timeout.
        if (System.nanoTime() - heardAt > Math.min(intervals.heartbeat(), MAX_IDLE)) {
          open.execute(listen);
          heardAt = System.nanoTime();
          backoff.reset();
        }
      }
    } finally {
      listener.subscribed(false);
      stopListening(open);
    }
  }

  private static void stopListening(Session open) throws SQLException {
    if (open.lent) {
      open.execute("unlisten *");
      open.notifications(-1);
    }
  }

  private void deliver(PGNotification notification) {
    Matcher hint = HINT.matcher(notification.getParameter());
    if (!notification.getName().equals(channel)) {
      listener.restartWaitBegan();
    } else if (hint.matches()) {
      listener.hinted(
          new Hint(
              new String(HexFormat.of().parseHex(hint.group(1)), UTF_8),
              hint.group(2),
              Long.parseLong(hint.group(3)),
              Long.parseLong(hint.group(4))));
    }
  }
}
