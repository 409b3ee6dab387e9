package io.dmutex.testkit.proxy;

/** The running totals behind {@link Traffic}. */
final class Meter {
  private long connections;
  private long requests;
  private long roundTrips;
  private long bytesToServer;
  private long bytesToClient;

  synchronized void connected() {
    connections++;
  }

  synchronized void request(int bytes, boolean startsRoundTrip) {
    requests++;
    bytesToServer += bytes;
    if (startsRoundTrip) {
      roundTrips++;
    }
  }

  synchronized void reply(int bytes) {
    bytesToClient += bytes;
  }

  synchronized Traffic read() {
    return new Traffic(connections, requests, roundTrips, bytesToServer, bytesToClient);
  }
}
