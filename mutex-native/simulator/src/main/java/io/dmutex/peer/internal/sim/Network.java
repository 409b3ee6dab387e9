package io.dmutex.peer.internal.sim;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.Presence;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The links between a simulation's machines. Like TCP, each keeps order until it is reset. */
public final class Network {
  /** Watches the network. */
  @FunctionalInterface
  public interface Tap {
    /** One machine sent a frame to another, where it may or may not arrive. */
    void sent(int from, int to, Message frame);
  }

  /** One direction between two machines. */
  private static final class Path {
    boolean cut;
    long clearAt;
    int connection;
    int lostBelow;
  }

  private final Simulation simulation;
  private final SimulatedTime clock;
  private final SplittableRandom random;
  private final Path[][] paths;
  private Tap tap = (from, to, frame) -> {};
  private long shortestDelay;
  private long jitter;

  Network(Simulation simulation, int machines, SplittableRandom random) {
    this.simulation = simulation;
    this.clock = simulation.clock();
    this.random = random;
    paths = new Path[machines][machines];
    for (Path[] row : paths) {
      Arrays.setAll(row, unused -> new Path());
    }
  }

  /** Makes each message take the delay, and up to the jitter more, in nanoseconds one way. */
  public void setDelay(long delay, long jitter) {
    this.shortestDelay = delay;
    this.jitter = jitter;
  }

  /** Shows every frame that is sent from now on to the tap, which may count it. */
  public void setTap(Tap tap) {
    this.tap = tap;
  }

  /** Silently drops what one machine sends to another. */
  public void cut(int from, int to) {
    paths[from][to].cut = true;
  }

  /** Undoes {@link #cut}. */
  public void heal(int from, int to) {
    if (paths[from][to].cut) {
      paths[from][to].cut = false;
      announce(from, to);
    }
  }

  /** Holds back what one machine sends to another, and then delivers it all. */
  public void stall(int from, int to, long nanos) {
    paths[from][to].clearAt = Math.max(paths[from][to].clearAt, clock.now() + nanos);
  }

  /** Replaces a connection, so that what is sent from now on may pass what is under way. */
  public void overtake(int from, int to) {
    paths[from][to].clearAt = 0;
    announce(from, to);
  }

  /** Replaces a connection. What is under way is lost, or arrives among the new one's messages. */
  public void reset(int a, int b) {
    for (Path path : new Path[] {paths[a][b], paths[b][a]}) {
      path.connection++;
      path.clearAt = 0;
      if (random.nextBoolean()) {
        path.lostBelow = path.connection;
      }
    }
    announce(a, b);
  }

  void send(SimulatedProcess from, SimulatedProcess to, Message message) {
    simulation.memory().see(message);
    tap.sent(from.machine(), to.machine(), message);
    carry(from, to, () -> to.node().receive(from.peerAt(to), message));
  }

  /** A handshake that leads to no connection. It needs both directions. */
  void poll(SimulatedProcess from, SimulatedProcess to) {
    if (paths[to.machine()][from.machine()].cut) {
      return;
    }
    Presence asked = from.node().presence();
    carry(
        from,
        to,
        () -> {
          to.node().meet(from.config(), asked, 0);
          Presence answer = to.node().presence();
          carry(to, from, () -> from.node().meet(to.config(), answer, asked.number()));
        });
  }

  private void carry(SimulatedProcess from, SimulatedProcess to, Runnable arrival) {
    Path path = paths[from.machine()][to.machine()];
    if (path.cut) {
      return;
    }
    long delay = shortestDelay + (jitter == 0 ? 0 : random.nextLong(jitter));
    path.clearAt = Math.max(path.clearAt, clock.now() + delay);
    int connection = path.connection;
    clock.after(
        path.clearAt - clock.now(),
        () -> {
          if (connection >= path.lostBelow) {
            to.step(arrival);
          }
        });
  }

  /** Tells both ends, soon, that they have a new connection. */
  void announce(int a, int b) {
    clock.after(
        shortestDelay,
        () -> {
          SimulatedProcess first = simulation.process(a);
          SimulatedProcess second = simulation.process(b);
          if (a != b && first.agreesWith(second)) {
            first.step(() -> first.node().connectionChanged(second.peerAt(first)));
            second.step(() -> second.node().connectionChanged(first.peerAt(second)));
          }
        });
  }
}
