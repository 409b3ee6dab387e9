package io.dmutex.redis.internal.lock;

/** Counts Redlock's servers as an attempt leaves them. */
final class Departures {
  private final int servers;
  private final int majority;
  private int left;
  private int confirmed;
  private int notHeld;

  Departures(int servers, int majority) {
    this.servers = servers;
    this.majority = majority;
  }

  void add(Seat.Departure departure) {
    left++;
    confirmed += departure == Seat.Departure.UNCONFIRMED ? 0 : 1;
    notHeld += departure == Seat.Departure.NOT_HELD ? 1 : 0;
  }

  /** Tells whether the next attempt can find a majority free; a slow minority need not be. */
  boolean areEnough() {
    return confirmed >= majority || areComplete();
  }

  boolean areComplete() {
    return left == servers;
  }

  boolean showLoss() {
    return servers - notHeld < majority;
  }
}
