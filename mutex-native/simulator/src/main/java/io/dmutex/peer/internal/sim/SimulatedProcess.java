package io.dmutex.peer.internal.sim;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.MemberMessages.Heartbeat;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One run of a member or a guest, with clocks of its own. It can be stopped and killed. */
public final class SimulatedProcess {
  private static final Holder HOLDER = new Holder("simulated", 1, "");
  private static final long WALL_ORIGIN_MICROS = 1_800_000_000_000_000L;

  private final Simulation simulation;
  private final SimulatedTime clock;
  private final int machine;
  private final int peer;
  private final GroupConfig config;
  private final SplittableRandom random;
  private final long origin;
  private final double drift;
  private final long wallSkew;
  private final Node node;
  private final Queue<Runnable> due = new ArrayDeque<>();
  private boolean alive = true;
  private boolean busy;
  private long pausedUntil;
  private long slept;
  private long clockSteps;

  SimulatedProcess(
      Simulation simulation,
      int machine,
      int peer,
      GroupConfig config,
      SplittableRandom random,
      Function<Environment, Node> program) {
    this.simulation = simulation;
    this.clock = simulation.clock();
    this.machine = machine;
    this.peer = peer;
    this.config = config;
    this.random = random;
    origin = random.nextLong();
    // The extremes are what breaks things.
    drift = simulation.settings().drift() * (random.nextInt(3) - 1);
    wallSkew = simulation.settings().wallSkew() * random.nextInt(2);
    node = program.apply(new SimulatedEnvironment());
  }

  /** Returns the machine that it runs on. Guests' come after the members'. */
  public int machine() {
    return machine;
  }

  /** Tells a member from a guest. */
  public boolean isMember() {
    return config.isMember();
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

  /** Asks for an exclusive lock. */
  public SimulatedAttempt request(String name, boolean waits, boolean hurried) {
    return request(name, waits, hurried, Limits.EXCLUSIVE, 0);
  }

  /** Asks for a lock in any form, with a minimum hold of so many nanoseconds. */
  public SimulatedAttempt request(
      String name, boolean waits, boolean hurried, int limit, long minimum) {
    LockRequest request =
        new LockRequest(
            name,
            simulation.newHoldId(),
            HOLDER,
            waits,
            Long.MAX_VALUE,
            limit,
            NANOSECONDS.toMillis(minimum));
    SimulatedAttempt attempt = new SimulatedAttempt(this, simulation.checker(), request);
    step(() -> attempt.send(hurried));
    return attempt;
  }

  /** Asks an operator's question. */
  public CompletableFuture<List<LockStatus>> query(Query query) {
    CompletableFuture<List<LockStatus>> answer = new CompletableFuture<>();
    step(() -> node.query(query, answer));
    return answer;
  }

  /** Breaks any process's hold. */
  public CompletableFuture<List<LockStatus>> breakHold(SimulatedAttempt hold) {
    hold.waiveMinimum();
    return query(Query.breakHold(hold.name(), hold.id()));
  }

  /** Stops the process for a while. Its clocks run on. */
  public void pause(long nanos) {
    pausedUntil = Math.max(pausedUntil, clock.now() + nanos);
    clock.after(nanos, this::runWhatIsDue);
  }

  /** Stops the process and its monotonic clock for a while, unless it is paused already. */
  public void suspend(long nanos) {
    if (clock.now() > pausedUntil) {
      slept += ownTime(clock.now() + nanos) - ownTime(clock.now());
      pause(nanos);
    }
  }

  /** Makes the process think that it was suspended, as a wall clock that is set forward does. */
  public void feignSuspension(long nanos) {
    clockSteps += nanos;
  }

  /** Ends the process without a word. */
  public void crash() {
    alive = false;
    due.clear();
  }

  /** Closes its client, which gives up what it holds and leaves the group. */
  public void leave() {
    step(() -> simulation.checker().endAllOf(this));
    step(() -> node.leave().thenRun(this::hangUp));
  }

  GroupConfig config() {
    return config;
  }

  /** Tells whether the two would keep a connection after their handshake. */
  boolean agreesWith(SimulatedProcess other) {
    return isMember() != other.isMember() || config.isSameGroup(other.config);
  }

  /** Returns the number by which another process knows this one. */
  int peerAt(SimulatedProcess other) {
    return isMember() && other.isMember() ? config.slot() : peer;
  }

  /** Reads the monotonic clock as it would stand if the process had never been suspended. */
  long nowWithSleep() {
    return ownTime(clock.now());
  }

  long slept() {
    return slept;
  }

  void tickEvery(long interval) {
    step(
        () -> {
          node.tick();
          clock.after(interval, () -> tickEvery(interval));
        });
  }

  private long ownTime(long trueTime) {
    return origin + trueTime + (long) (trueTime * drift);
  }

  private void hangUp() {
    node.foreignAddresses()
        .forEach(foreign -> simulation.network().poll(this, simulation.at(foreign)));
    crash();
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

  private final class SimulatedEnvironment implements Environment {
    @Override
    public long now() {
      return nowWithSleep() - slept;
    }

    @Override
    public long wallMicros() {
      return WALL_ORIGIN_MICROS + (clock.now() + wallSkew) / 1000;
    }

    @Override
    public long suspended() {
      return slept + clockSteps;
    }

    @Override
    public void after(long nanos, Runnable action) {
      long time = now() + nanos;
      clock.after(nanos, () -> step(() -> runAt(time, action)));
    }

    /** This clock may be slow, or may have stood still. */
    private void runAt(long time, Runnable action) {
      if (time - now() > 0) {
        after(time - now(), action);
      } else {
        action.run();
      }
    }

    @Override
    public long random() {
      return random.nextLong();
    }

    @Override
    public void send(int to, Message message) {
      List<Address> list = config.members();
      SimulatedProcess other = to < list.size() ? simulation.at(list.get(to)) : simulation.peer(to);
      if (agreesWith(other)) {
        simulation.network().send(SimulatedProcess.this, other, message);
      } else if (message instanceof Heartbeat) {
        simulation.network().poll(SimulatedProcess.this, other);
      }
    }

    @Override
    public void poll(Address address) {
      if (!config.members().contains(address)) {
        simulation.network().poll(SimulatedProcess.this, simulation.at(address));
      }
    }
  }
}
