package io.dmutex.comparison.plan;

import java.time.Duration;

/** What lies between a client and its server, or between two members. */
public enum Network {
  LOOPBACK(0),
  LAN(1),
  WAN(20);

  private final int millis;

  Network(int millis) {
    this.millis = millis;
  }

  /** Returns how much longer a round trip takes than without a proxy. */
  public Duration addedRoundTrip() {
    return Duration.ofMillis(millis);
  }

  /** Returns its name in a report. */
  public String title() {
    return millis == 0 ? "loopback" : millis + " ms";
  }

  /** Returns its name in flags and saved results. */
  @Override
  public String toString() {
    return title().replace(" ", "");
  }
}
