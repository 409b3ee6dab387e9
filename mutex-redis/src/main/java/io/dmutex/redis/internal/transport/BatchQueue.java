package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dmutex.internal.lease.Operation;
import io.dmutex.redis.internal.driver.RedisFailure;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls of one priority to one server. A lone call leaves at once. While a few batches are in
 * flight, later calls gather and leave together, so the busier the client, the less each one costs.
 */
final class BatchQueue {
  private static final int MAX_BATCH = 500;
  private static final int MIN_IN_FLIGHT = 2;
  private static final int MAX_IN_FLIGHT = 64;

  /** On a slow network, gathering would cost a round trip, so more batches may be in flight. */
  private static final long ROUND_TRIP_PER_BATCH = MICROSECONDS.toNanos(250);

  private final ClientContext context;
  private final ServerConnection connection;
  private final Markers.Entry markers;
  private final boolean replicated;
  private final BiConsumer<Call, RedisFailure> onFailure;
  private final Set<Call> waiting = new LinkedHashSet<>();

  private int inFlight;
  private long roundTrip;
  private boolean flushPlanned;
  private boolean connecting;
  private boolean scriptSent;

  BatchQueue(
      ClientContext context,
      ServerConnection connection,
      Markers.Entry markers,
      boolean replicated,
      BiConsumer<Call, RedisFailure> onFailure) {
    this.context = context;
    this.connection = connection;
    this.markers = markers;
    this.replicated = replicated;
    this.onFailure = onFailure;
  }

  void submit(Call call) {
    call.waitIn(waiting);
    // No grant waits for a pass, so it can go with the next call, or when a reply comes.
    if (inFlight == 0 || !call.op().name().equals(Operation.PASS.name())) {
      planFlush();
    }
  }

  void failWaiting(RedisFailure failure) {
    take(waiting.size()).forEach(call -> onFailure.accept(call, failure));
  }

  /** Flushes after the current task, which may have more to send. */
  private void planFlush() {
    if (!flushPlanned && !waiting.isEmpty()) {
      flushPlanned = true;
      context.scheduler().execute(this::flush);
    }
  }

  private void flush() {
    flushPlanned = false;
    while (!waiting.isEmpty() && inFlight < window() && !connecting) {
      ServerInfo server = connection.server();
      if (server == null) {
        connecting = true;
        connection.whenOpen(this::connected);
      } else if (server.isReplica() && !context.layout().isSharded()) {
        failWaiting(
            RedisFailure.fromServer("READONLY the server is a replica, and locks need its primary")
                .between(connection.heading(), ""));
      } else {
        sendBatch(server);
      }
    }
  }

  private void connected(@Nullable RedisFailure failure) {
    connecting = false;
    if (failure == null) {
      flush();
    } else {
      failWaiting(failure);
    }
  }

  private void sendBatch(ServerInfo server) {
    Batch batch = new Batch(context, take(MAX_BATCH), replicated, server, markers);
    boolean alone = inFlight++ == 0;
    connection.send(
        batch.commands(scriptSent),
        results -> {
          inFlight--;
          if (results.get(0).failure() == null) {
            timeRoundTrip(batch.age(), alone);
          }
          batch.complete(results, this::submit, onFailure);
          planFlush();
        });
    scriptSent = true;
  }

  private int window() {
    if (replicated) {
      return 1; // The server would take a second one only after the first one's WAIT.
    }
    return (int) Math.min(MAX_IN_FLIGHT, MIN_IN_FLIGHT + roundTrip / ROUND_TRIP_PER_BATCH);
  }

  /**
   * A batch sent while others were in flight also measures queueing, so it may only lower the
   * estimate. A lone batch may at most double it.
   */
  private void timeRoundTrip(long age, boolean alone) {
    roundTrip = roundTrip == 0 ? age : Math.min(age, alone ? 2 * roundTrip : roundTrip);
  }

  private List<Call> take(int max) {
    List<Call> taken = new ArrayList<>(Math.min(max, waiting.size()));
    for (Iterator<Call> calls = waiting.iterator(); calls.hasNext() && taken.size() < max; ) {
      taken.add(calls.next());
      calls.remove();
    }
    return taken;
  }
}
