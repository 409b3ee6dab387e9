package io.dmutex.peer.internal.sim;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.view.Environment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Function;

/** One run of a member or a guest, with clocks of its own. It can be paused and killed. */
public final class SimulatedProcess {
  private static final long WALL_ORIGIN_MICROS = 1_800_000_000_000_000L;

  private final Simulation simulation;
  private final Clock clock;
  private final int machine;
  private final int peer;
  private final SplittableRandom random;
  private final long origin;
  private final double drift;
  private final long wallSkew;
  private final Node node;
  private final Queue<Runnable> due = new ArrayDeque<>();
  private boolean alive = true;
  private boolean busy;
  private long pausedUntil;

  SimulatedProcess(
      Simulation simulation,
      int machine,
      int peer,
      SplittableRandom random,
      Function<Environment, Node> program) {
    this.simulation = simulation;
    this.clock = simulation.clock();
    this.machine = machine;
    this.peer = peer;
    this.random = random;
    origin = random.nextLong();
    // The extremes are what breaks things.
    drift = simulation.settings().drift() * (random.nextInt(3) - 1);
    wallSkew = simulation.settings().wallSkew() * random.nextInt(2);
    node = program.apply(new Surroundings());
  }

  /** Returns the machine that it runs on. A member's is its slot; guests' come after those. */
  public int machine() {
    return machine;
  }

  /** Tells a member from a guest. */
  public boolean isMember() {
    return machine < simulation.settings().members();
  }

  /** Tells whether it has neither crashed nor left. */
  public boolean isAlive() {
    return alive;
  }

  /** Returns the real code. Change it only within {@link #step}. */
  public Node node() {
    return node;
  }

  /** Runs the action as an event loop would: after the present one, and not during a pause. */
  public void step(Runnable action) {
    if (alive) {
      due.add(action);
      runWhatIsDue();
    }
  }

  /** Asks for a lock. */
  public SimulatedAttempt request(String name, boolean waits, boolean hurried) {
    SimulatedAttempt attempt = new SimulatedAttempt(this, simulation.referee(), name, waits);
    step(() -> attempt.send(hurried));
    return attempt;
  }

  /** Stops the process for a while. Its clocks run on. */
  public void pause(long nanos) {
    pausedUntil = Math.max(pausedUntil, clock.now() + nanos);
    clock.after(nanos, this::runWhatIsDue);
  }

  /** Ends the process without a word. */
  public void crash() {
    alive = false;
    due.clear();
  }

  /** Closes its client, which gives up what it holds and leaves the group. */
  public void leave() {
    step(() -> simulation.referee().endAllOf(this));
    step(() -> node.leave().thenRun(this::crash));
  }

  int peer() {
    return peer;
  }

  long now() {
    return origin + clock.now() + (long) (clock.now() * drift);
  }

  void tickEvery(long interval) {
    step(
        () -> {
          node.tick();
          clock.after(interval, () -> tickEvery(interval));
        });
  }

  private void runWhatIsDue() {
    if (busy) {
      return;
    }
    busy = true;
    while (!due.isEmpty() && clock.now() >= pausedUntil) {
      due.remove().run();
    }
    busy = false;
  }

  @Override
  public String toString() {
    return (isMember() ? "member " : "guest ") + machine;
  }

  private final class Surroundings implements Environment {
    @Override
    public long now() {
      return SimulatedProcess.this.now();
    }

    @Override
    public long wallMicros() {
      return WALL_ORIGIN_MICROS + (clock.now() + wallSkew) / 1000;
    }

    @Override
    public long random() {
      return random.nextLong();
    }

    @Override
    public void send(int to, Message message) {
      simulation.network().send(SimulatedProcess.this, simulation.peer(to), message);
    }
  }
}
