package io.dmutex.redis.internal.redlock;

import io.dmutex.internal.lease.Sender;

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

  void add(Sender.Departure departure) {
    left++;
    confirmed += departure == Sender.Departure.UNCONFIRMED ? 0 : 1;
    notHeld += departure == Sender.Departure.NOT_HELD ? 1 : 0;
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
