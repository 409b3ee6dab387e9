package io.dmutex.comparison.faults.stage;

import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One worker's way to the backend. All its traffic passes through these proxies.
 *
 * @param detours for a native group, the port on which to dial each member's port
 * @param outgoing the links that the worker dials
 * @param incoming the links on which others dial it
 */
public record Seat(
    String uri,
    Map<Integer, Integer> detours,
    List<FaultProxy> outgoing,
    List<FaultProxy> incoming) {
  /** Returns the seat of a client of servers. */
  public static Seat of(String uri, List<FaultProxy> links) {
    return new Seat(uri, Map.of(), links, List.of());
  }

  /** Returns each link. */
  public List<FaultProxy> links() {
    return Stream.concat(outgoing.stream(), incoming.stream()).toList();
  }

  /** Returns all the links at once. */
  public Faults network() {
    return Faults.all(links());
  }

  /** Delays only what the worker sends. */
  public void delaySending(Duration delay) {
    Faults.all(outgoing).delay(Direction.TO_SERVER, delay);
    Faults.all(incoming).delay(Direction.TO_CLIENT, delay);
  }

  /** Delays only what the worker receives. */
  public void delayReceiving(Duration delay) {
    Faults.all(outgoing).delay(Direction.TO_CLIENT, delay);
    Faults.all(incoming).delay(Direction.TO_SERVER, delay);
  }
}
