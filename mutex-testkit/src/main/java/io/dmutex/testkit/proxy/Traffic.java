package io.dmutex.testkit.proxy;

/**
 * What clients have sent to a proxy and received from it. The proxy knows no protocol, so it counts
 * turns, not commands.
 *
 * @param connections connections accepted
 * @param requests bursts of bytes from a client: one for each write, unless writes arrive together
 * @param roundTrips requests that were the first on their connection or followed bytes from the
 *     server. Pipelined requests count once if all are sent before the first is answered, which a
 *     {@linkplain Faults#delay delay} ensures.
 * @param bytesToServer bytes that clients sent, whether or not they were passed on
 * @param bytesToClient bytes that were delivered to clients
 */
public record Traffic(
    long connections, long requests, long roundTrips, long bytesToServer, long bytesToClient) {

  /** Returns what has been added since an earlier reading of the same proxy. */
  public Traffic since(Traffic earlier) {
    return new Traffic(
        connections - earlier.connections,
        requests - earlier.requests,
        roundTrips - earlier.roundTrips,
        bytesToServer - earlier.bytesToServer,
        bytesToClient - earlier.bytesToClient);
  }
}
