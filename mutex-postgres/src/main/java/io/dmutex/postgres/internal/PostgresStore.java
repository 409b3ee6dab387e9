package io.dmutex.postgres.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.Hint;
import io.dmutex.internal.lease.LeaseStore;
import io.dmutex.internal.lease.Pending;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreRequest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One database as the lease driver's store: a {@link Worker} and a {@link Subscriber}. */
final class PostgresStore implements LeaseStore {
  /**
   * An emptied server may take itself for new, and then grants after a second. A client with locks
   * must report to it before that, and without a subscription nothing else would make it.
   */
  private static final long REVIEW_WITHOUT_HINTS = MILLISECONDS.toNanos(250);

  private static final Duration CLOSE_GRACE = Duration.ofMillis(300);

  private static final int MIN_CAPACITY = 1000;

  private final int capacity;
  private final Database database;
  private final Scheduler scheduler;
  private final DaemonThreads threads;
  private final Protocol protocol;
  private final Worker worker;
  private final Subscriber subscriber;
  private final Thread working;
  private final Thread subscribing;
  private final Chore review;
  private final Chore sweep;
  private final Chore vacuum;

  private @Nullable Listener listener;
  private boolean subscribed;
  private long subscribedAt;
  private boolean closed;

  PostgresStore(
      Database database, PostgresSettings settings, Scheduler scheduler, DaemonThreads threads) {
    this.database = database;
    this.scheduler = scheduler;
    this.threads = threads;
    String client = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    protocol =
        new Protocol(settings, client, () -> tell(Listener::mayHaveForgotten), this::vacuumSoon);
    review =
        new Chore(
            session -> {
              protocol.review(session);
              return false;
            });
    sweep = new Chore(protocol::sweep);
    vacuum =
        new Chore(
            session -> {
              protocol.vacuum(session);
              return false;
            });
    capacity = (int) Math.max(MIN_CAPACITY, settings.client().timing().lease().toMillis() * 2);
    worker = new Worker(database, settings, scheduler, protocol, this::connected);
    subscriber = new Subscriber(database, settings, client, new Notifications());
    working = threads.factory("postgres-requests").newThread(worker);
    subscribing = threads.factory("postgres-hints").newThread(subscriber);
  }

  @Override
  public void start(Listener listener) {
    this.listener = listener;
    working.start();
    sweep.start();
    scheduler.every(Subscriber.MAX_IDLE, review::start);
    scheduler.every(
        REVIEW_WITHOUT_HINTS,
        () -> {
          if (!subscribed && listener.hasAttempts()) {
            review.start();
          }
        });
  }

  @Override
  public Pending send(StoreRequest request, Callback<Reply> callback) {
    return worker.send(request, callback);
  }

  <T> Pending ask(Worker.Query<T> query, Callback<T> callback) {
    return worker.ask(query, callback);
  }

  /**
   * Two for each millisecond of the lease are 8,000 renewals a second, which one connection does.
   */
  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public boolean isSubscribed() {
    return subscribed;
  }

  @Override
  public boolean subscribedAfter(long time) {
    return subscribed && subscribedAt - time > 0;
  }

  @Override
  public void heartbeat() {
    review.start();
    sweep.start();
    subscriber.abortIfSilent();
  }

  @Override
  public void close() {
    closed = true;
    worker.close();
    subscriber.close();
    database.close();
  }

  /** Gives the threads a moment to close their connections, and then breaks those. It blocks. */
  void awaitClosed() {
    threads.awaitEnd(CLOSE_GRACE);
    worker.abort();
    subscriber.abort();
    // Either may be waiting for a pool or a name server.
    working.interrupt();
    subscribing.interrupt();
    threads.awaitEnd(CLOSE_GRACE);
  }

  /** Behind a pooler, LISTEN would stay on a connection that others get next. Waiters poll. */
  private void connected(Session session) {
    boolean direct = !session.pooled;
    tell(
        unused -> {
          if (direct && subscribing.getState() == Thread.State.NEW) {
            subscribing.start();
          }
        });
  }

  private void vacuumSoon() {
    tell(unused -> vacuum.start());
  }

  private void tell(Consumer<Listener> news) {
    scheduler.execute(
        () -> {
          if (!closed) {
            news.accept(Objects.requireNonNull(listener));
          }
        });
  }

  private final class Notifications implements Subscriber.Listener {
    @Override
    public void subscribed(boolean now) {
      long at = scheduler.now();
      tell(
          driver -> {
            subscribed = now;
            subscribedAt = at;
            review.start(); // The server may have restarted.
            driver.subscriptionChanged();
          });
    }

    @Override
    public void hinted(Hint hint) {
      tell(driver -> driver.hinted(hint));
    }

    @Override
    public void restartWaitBegan() {
      tell(unused -> review.start());
    }
  }

  /** A call that nobody waits for. It answers whether it must be repeated at once. */
  private final class Chore implements Callback<Boolean> {
    private final Worker.Query<Boolean> query;
    private boolean running;
    private boolean again;

    Chore(Worker.Query<Boolean> query) {
      this.query = query;
    }

    /** One that is under way may have run before what prompts this one. */
    void start() {
      again = running;
      if (!running) {
        running = true;
        worker.ask(query, this);
      }
    }

    @Override
    public void answered(Boolean more) {
      running = false;
      if (more || again) {
        start();
      }
    }

    @Override
    public void failed(StoreFailure failure, boolean mayHaveRun) {
      answered(false);
    }
  }
}
