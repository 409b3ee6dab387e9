package io.dmutex.postgres.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.lease.Backoff;
import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.Pending;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreRequest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The thread and the connection that carry all of a client's requests. Those that gather during one
 * round trip share the next. Any failure ends the connection, and the next request opens another.
 */
final class Worker implements Runnable {
  /** A batch must fit in a socket's buffer, since no time-out ends a write that blocks. */
  private static final int MAX_BATCH_BYTES = 40_000;

  /**
   * The connection takes one call at a time, so a call for passes alone would hold up the release
   * that ends their row. They wait this long for it.
   */
  private static final long MAX_PASS_DELAY = MILLISECONDS.toNanos(3);

  /** Work that needs a round trip to itself. */
  interface Query<T> {
    T run(Session session) throws SQLException;
  }

  private final Database database;
  private final PostgresSettings settings;
  private final Intervals intervals;
  private final Scheduler scheduler;
  private final Protocol protocol;
  private final Consumer<Session> onConnect;
  private final Backoff backoff;

  // The queues and the flag are guarded by this monitor.
  private final Set<Request> urgent = new LinkedHashSet<>();
  private final Set<Request> routine = new LinkedHashSet<>();
  private final Set<Errand<?>> queries = new LinkedHashSet<>();
  private boolean closed;

  private volatile @Nullable Session session;
  private long connectAt = System.nanoTime();

  /** Whether the connection has served a request. If so, it is replaced without a pause. */
  private boolean hasWorked;

  Worker(
      Database database,
      PostgresSettings settings,
      Scheduler scheduler,
      Protocol protocol,
      Consumer<Session> onConnect) {
    this.database = database;
    this.settings = settings;
    this.scheduler = scheduler;
    this.protocol = protocol;
    this.onConnect = onConnect;
    intervals = new Intervals(settings.client().timing());
    // A hold must have time to be renewed after the pause.
    backoff =
        new Backoff(
            MILLISECONDS.toNanos(50), Math.min(MILLISECONDS.toNanos(400), intervals.lease() / 16));
  }

  Pending send(StoreRequest request, Callback<Reply> callback) {
    boolean isRoutine = request.priority() == StoreRequest.Priority.ROUTINE;
    return add(isRoutine ? routine : urgent, new Request(request, callback));
  }

  <T> Pending ask(Query<T> query, Callback<T> callback) {
    return add(queries, new Errand<>(query, callback));
  }

  /** Lets the thread end after the call that is under way. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Ends that call too. */
  void abort() {
    Session open = session;
    if (open != null) {
      open.abort();
    }
  }

  @Override
  public void run() {
    while (awaitWork()) {
      Failures.contain(this::work);
    }
    disconnect();
  }

  private synchronized <J> Pending add(Set<J> queue, J job) {
    queue.add(job);
    notifyAll();
    return () -> {
      synchronized (this) {
        return queue.remove(job);
      }
    };
  }

  private synchronized boolean awaitWork() {
    try {
      while (!closed) {
        long pause = session == null ? connectAt - System.nanoTime() : timeToLinger();
        if (urgent.isEmpty() && routine.isEmpty() && queries.isEmpty()) {
          wait();
        } else if (pause > 0) {
          NANOSECONDS.timedWait(this, pause);
        } else {
          return true;
        }
      }
    } catch (InterruptedException onlyByClose) {
      closed = true;
    }
    return false;
  }

  /**
   * Returns how much longer all that is queued may wait: passes, and waiters that join their row.
   */
  private long timeToLinger() {
    if (urgent.isEmpty() || !routine.isEmpty() || !queries.isEmpty()) {
      return 0;
    }
    Request first = urgent.iterator().next();
    String name = first.request.lock().name();
    boolean mayLinger =
        first.request.operation().equals(Operation.PASS)
            && urgent.stream()
                .map(job -> job.request)
                .allMatch(
                    each ->
                        each.operation().equals(Operation.PASS)
                            || (each.operation().equals(Operation.WAIT)
                                && each.lock().name().equals(name)));
    return mayLinger ? first.queuedAt + MAX_PASS_DELAY - System.nanoTime() : 0;
  }

  /** Batches and queries take turns, so that neither can starve the other. */
  private void work() {
    Session open = session;
    if (open == null) {
      connect();
      return;
    }
    List<Request> batch = takeBatch();
    if (batch.isEmpty() || runBatch(open, batch)) {
      take(queries, 1).forEach(errand -> runQuery(open, errand));
    }
  }

  private void connect() {
    try {
      Session opened = database.connect();
      session = opened;
      Schema.ensure(opened, settings);
      protocol.review(opened);
      opened.setTimeout(intervals.replyTimeout());
      onConnect.accept(opened);
    } catch (SQLException | RuntimeException e) {
      disconnect();
      List<Job<?>> all = new ArrayList<>(take(urgent, Integer.MAX_VALUE));
      all.addAll(take(routine, Integer.MAX_VALUE));
      all.addAll(take(queries, Integer.MAX_VALUE));
      fail(all, SqlFailures.ofConnecting(explain(e)), /* mayHaveRun= */ false);
    }
  }

  private boolean runBatch(Session open, List<Request> batch) {
    List<Reply> replies;
    try {
      replies = protocol.run(open, batch.stream().map(job -> job.request).toList());
    } catch (SQLException | RuntimeException e) {
      callFailed(batch, e);
      return false;
    }
    noteSuccess();
    scheduler.execute(
        () -> {
          for (int i = 0; i < batch.size(); i++) {
            batch.get(i).callback.answered(replies.get(i));
          }
        });
    return true;
  }

  private <T> void runQuery(Session open, Errand<T> errand) {
    try {
      T answer = errand.query.run(open);
      noteSuccess();
      scheduler.execute(() -> errand.callback.answered(answer));
    } catch (SQLException | RuntimeException e) {
      callFailed(List.of(errand), e);
    }
  }

  private void callFailed(List<? extends Job<?>> jobs, Exception e) {
    disconnect();
    SQLException failure = explain(e);
    fail(jobs, SqlFailures.ofCall(failure), SqlFailures.mayHaveRun(failure));
  }

  private void noteSuccess() {
    hasWorked = true;
    backoff.reset();
  }

  private void fail(List<? extends Job<?>> jobs, StoreFailure failure, boolean mayHaveRun) {
    scheduler.execute(() -> jobs.forEach(job -> job.callback.failed(failure, mayHaveRun)));
  }

  private SQLException explain(Exception e) {
    return e instanceof SQLException sql ? Schema.explain(sql, settings) : new SQLException(e);
  }

  private void disconnect() {
    Session open = session;
    session = null;
    connectAt = System.nanoTime() + (hasWorked ? 0 : backoff.next());
    hasWorked = false;
    if (open != null) {
      open.close();
    }
  }

  /** Renewals come first, but leave a quarter of the batch to callers who are waiting. */
  private synchronized List<Request> takeBatch() {
    List<Request> batch = new ArrayList<>(take(routine, MAX_BATCH_BYTES * 3 / 4));
    batch.addAll(take(urgent, MAX_BATCH_BYTES - batch.stream().mapToInt(Request::size).sum()));
    return batch;
  }

  /** Takes the first jobs of a queue, until their sizes add up to the room. */
  private synchronized <J extends Job<?>> List<J> take(Set<J> queue, int room) {
    List<J> taken = new ArrayList<>();
    for (Iterator<J> jobs = queue.iterator(); room > 0 && jobs.hasNext(); jobs.remove()) {
      J job = jobs.next();
      taken.add(job);
      room -= job.size();
    }
    return taken;
  }

  /** What waits in a queue. Two are never equal. */
  private abstract static class Job<T> {
    final Callback<T> callback;

    Job(Callback<T> callback) {
      this.callback = callback;
    }

    int size() {
      return 1;
    }
  }

  private static final class Request extends Job<Reply> {
    final StoreRequest request;
    final long queuedAt = System.nanoTime();

    Request(StoreRequest request, Callback<Reply> callback) {
      super(callback);
      this.request = request;
    }

    /** Roughly, its bytes on the wire. */
    @Override
    int size() {
      return 150 + 2 * (request.lock().name().length() + request.lock().holder().label().length());
    }
  }

  private static final class Errand<T> extends Job<T> {
    final Query<T> query;

    Errand(Query<T> query, Callback<T> callback) {
      super(callback);
      this.query = query;
    }
  }
}
