package io.dmutex.comparison.faults.stage;

import io.dmutex.comparison.faults.worker.HoldKind;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One worker's way to the backend. All its traffic passes through these proxies.
 *
 * @param classPath what the worker runs on
 * @param holds the kinds that the worker takes
 * @param detours for a native group, the port on which to dial each member's port
 * @param outgoing the links that the worker dials
 * @param incoming the links on which others dial it
 */
public record Seat(
    String uri,
    String classPath,
    Set<HoldKind> holds,
    Map<Integer, Integer> detours,
    List<FaultProxy> outgoing,
    List<FaultProxy> incoming) {
  /** Makes a seat for a worker on this JVM's class path. */
  public Seat(
      String uri,
      Map<Integer, Integer> detours,
      List<FaultProxy> outgoing,
      List<FaultProxy> incoming) {
    this(
        uri,
        System.getProperty("java.class.path"),
        EnumSet.allOf(HoldKind.class),
        detours,
        outgoing,
        incoming);
  }

  /** Returns the seat of a client of servers. */
  public static Seat of(String uri, List<FaultProxy> links) {
    return new Seat(uri, Map.of(), links, List.of());
  }

  /** Returns the same seat with more options in its URI. */
  public Seat withOptions(String options) {
    return new Seat(Uris.with(uri, options), classPath, holds, detours, outgoing, incoming);
  }

  /** Returns the same seat for another version of the library. */
  public Seat withClassPath(String other) {
    return new Seat(uri, other, holds, detours, outgoing, incoming);
  }

  /**
   * Returns the same seat for a worker that takes only these kinds of holds, and exclusive ones.
   */
  public Seat withHolds(Collection<HoldKind> kinds) {
    Set<HoldKind> taken = EnumSet.of(HoldKind.EXCLUSIVE);
    holds.stream().filter(kinds::contains).forEach(taken::add);
    return new Seat(uri, classPath, taken, detours, outgoing, incoming);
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
