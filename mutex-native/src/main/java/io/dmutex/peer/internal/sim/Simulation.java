package io.dmutex.peer.internal.sim;

import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.Guest;
import io.dmutex.peer.internal.node.Member;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.Trouble;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.Lease;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.spi.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/**
 * A whole group in one thread. Time passes only in {@link Clock#advance}, which throws a {@link
 * Violation} at the first grant that breaks a promise. Times are nanoseconds.
 */
public final class Simulation {
  /**
   * What to simulate.
   *
   * @param drift by what fraction a process's clock may run fast or slow
   * @param wallSkew how far apart wall clocks may be
   */
  public record Settings(
      Scheme scheme, int members, int guests, Timing timing, double drift, long wallSkew) {
    /** Describes a group with the default lease and perfect clocks. */
    public static Settings of(Scheme scheme, int members, int guests) {
      return new Settings(scheme, members, guests, Timing.DEFAULT, 0, 0);
    }
  }

  private static final Trouble.Diagnosis PLAIN = symptom -> new Trouble(symptom, false);

  private final Settings settings;
  private final Lease lease;
  private final SplittableRandom random;
  private final Clock clock = new Clock();
  private final Referee referee;
  private final Network network;
  private final List<SimulatedProcess> byMachine = new ArrayList<>();

  /** Members by slot, then every guest there has been: each has a connection number of its own. */
  private final List<SimulatedProcess> byPeer = new ArrayList<>();

  /** Starts every process. Set the network's delay before time passes. */
  public Simulation(Settings settings, long seed) {
    this.settings = settings;
    lease = new Lease(settings.timing());
    random = new SplittableRandom(seed);
    referee = new Referee(lease.length());
    network = new Network(this, machines(), random.split());
    for (int machine = 0; machine < machines(); machine++) {
      byMachine.add(launch(machine, machine));
    }
    byPeer.addAll(byMachine);
  }

  /** Returns what is simulated. */
  public Settings settings() {
    return settings;
  }

  /** Returns true time. */
  public Clock clock() {
    return clock;
  }

  /** Returns the links. */
  public Network network() {
    return network;
  }

  /** Returns how many members and guests there are. */
  public int machines() {
    return settings.members() + settings.guests();
  }

  /** Returns the latest process on a machine, alive or not. */
  public SimulatedProcess process(int machine) {
    return byMachine.get(machine);
  }

  /** Returns how many locks have been granted. */
  public long grants() {
    return referee.grants();
  }

  /** Kills the process on a machine, if there is one, and starts another that remembers nothing. */
  public void restart(int machine) {
    process(machine).crash();
    boolean member = machine < settings.members();
    SimulatedProcess next = launch(machine, member ? machine : byPeer.size());
    byMachine.set(machine, next);
    if (member) {
      byPeer.set(machine, next);
    } else {
      byPeer.add(next);
    }
    for (int other = 0; other < machines(); other++) {
      network.announce(machine, other);
    }
  }

  /** Lets time pass until the condition holds, and tells whether it did within the limit. */
  public boolean runUntil(BooleanSupplier condition, long limit) {
    long end = clock.now() + limit;
    while (!condition.getAsBoolean()) {
      if (clock.now() >= end) {
        return false;
      }
      clock.advance(lease.tick());
    }
    return true;
  }

  /** Lets time pass until all the members grant in one view. */
  public void awaitFullView() {
    List<SimulatedProcess> members = byMachine.subList(0, settings.members());
    BooleanSupplier full =
        () -> members.stream().allMatch(m -> m.node().grantingView().size() == members.size());
    if (!runUntil(full, 4 * lease.length())) {
      throw new Violation("Progress: the members formed no view of them all");
    }
  }

  Referee referee() {
    return referee;
  }

  SimulatedProcess peer(int peer) {
    return byPeer.get(peer);
  }

  private SimulatedProcess launch(int machine, int peer) {
    SimulatedProcess process =
        new SimulatedProcess(this, machine, peer, random.split(), around -> node(machine, around));
    clock.after(random.nextLong(lease.tick()), () -> process.tickEvery(lease.tick()));
    return process;
  }

  private Node node(int machine, Environment environment) {
    int members = settings.members();
    return machine < members
        ? new Member(settings.scheme(), new Roster(members, machine), lease, environment, PLAIN)
        : new Guest(members, lease, environment, PLAIN);
  }
}
