package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dmutex.redis.internal.driver.RedisFailure;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls of one priority to one server. A lone call leaves at once. While a few flights are in the
 * air, later calls gather and leave together, so the busier the client, the less each one costs.
 */
final class Lane {
  private static final int LARGEST_FLIGHT = 500;
  private static final int FEWEST_FLIGHTS = 2;
  private static final int MOST_FLIGHTS = 64;

  /** On a slow network, gathering would cost a round trip, so more flights may be in the air. */
  private static final long ROUND_TRIP_PER_FLIGHT = MICROSECONDS.toNanos(250);

  private final Wiring wiring;
  private final Link link;
  private final boolean replicated;
  private final BiConsumer<Call, RedisFailure> onFailure;
  private final Set<Call> waiting = new LinkedHashSet<>();

  private int flights;
  private long roundTrip;
  private boolean flushPlanned;
  private boolean connecting;
  private boolean scriptSent;

  Lane(Wiring wiring, Link link, boolean replicated, BiConsumer<Call, RedisFailure> onFailure) {
    this.wiring = wiring;
    this.link = link;
    this.replicated = replicated;
    this.onFailure = onFailure;
  }

  void submit(Call call) {
    call.waitIn(waiting);
    planFlush();
  }

  void failWaiting(RedisFailure failure) {
    take(waiting.size()).forEach(call -> onFailure.accept(call, failure));
  }

  /** Flushes after the current task, which may have more to send. */
  private void planFlush() {
    if (!flushPlanned && !waiting.isEmpty()) {
      flushPlanned = true;
      wiring.loop().execute(this::flush);
    }
  }

  private void flush() {
    flushPlanned = false;
    while (!waiting.isEmpty() && flights < window() && !connecting) {
      ServerInfo server = link.server();
      if (server == null) {
        connecting = true;
        link.whenOpen(this::connected);
      } else {
        launch(server);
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

  private void launch(ServerInfo server) {
    Flight flight = new Flight(wiring, take(LARGEST_FLIGHT), replicated, server);
    boolean alone = flights++ == 0;
    link.send(
        flight.commands(scriptSent),
        results -> {
          flights--;
          if (results.get(0).failure() == null) {
            timeRoundTrip(flight.age(), alone);
          }
          flight.land(results, this::submit, onFailure);
          planFlush();
        });
    scriptSent = true;
  }

  private int window() {
    if (replicated) {
      return 1; // The server would take a second one only after the first one's WAIT.
    }
    return (int) Math.min(MOST_FLIGHTS, FEWEST_FLIGHTS + roundTrip / ROUND_TRIP_PER_FLIGHT);
  }

  /**
   * Only a flight that queued behind no other can show a slower network, and one may be a fluke.
   */
  private void timeRoundTrip(long age, boolean alone) {
    roundTrip = roundTrip == 0 ? age : Math.min(age, alone ? 2 * roundTrip : roundTrip);
  }

  private List<Call> take(int most) {
    List<Call> taken = new ArrayList<>(Math.min(most, waiting.size()));
    for (Iterator<Call> calls = waiting.iterator(); calls.hasNext() && taken.size() < most; ) {
      taken.add(calls.next());
      calls.remove();
    }
    return taken;
  }
}
