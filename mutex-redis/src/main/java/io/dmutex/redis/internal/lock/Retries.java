package io.dmutex.redis.internal.lock;

import io.dmutex.redis.internal.transport.Wiring;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Seats whose request failed. They try again together, on one timer however many they are. */
final class Retries {
  private final Wiring wiring;
  private final Set<Seat> seats = new LinkedHashSet<>();
  private boolean planned;

  Retries(Wiring wiring) {
    this.wiring = wiring;
  }

  void add(Seat seat) {
    seats.add(seat);
    if (!planned) {
      planned = true;
      wiring.loop().after(wiring.pace().retryDelay(), this::run);
    }
  }

  boolean contains(Seat seat) {
    return !seats.isEmpty() && seats.contains(seat);
  }

  void remove(Seat seat) {
    seats.remove(seat);
  }

  private void run() {
    List<Seat> due = List.copyOf(seats);
    seats.clear();
    planned = false;
    due.forEach(Seat::wake);
  }
}
