package io.dmutex.peer.internal.sim;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.Timing;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.Guest;
import io.dmutex.peer.internal.node.Member;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.NotGrantingException;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.LeaseTiming;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * A whole group in one thread. Time passes only in {@link SimulatedTime#advance}, which throws a
 * {@link Violation} at the first grant that breaks a promise. Times are nanoseconds.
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

  /** In a member's address, whose port is the number of its machine. */
  private static final String HOST = "machine";

  private static final NotGrantingException.Diagnosis PLAIN =
      symptom -> new NotGrantingException(symptom, false);

  private final Settings settings;
  private final LeaseTiming lease;
  private final SplittableRandom random;
  private final SimulatedTime clock = new SimulatedTime();
  private final SafetyChecker checker;
  private final GroupMemory memory = new GroupMemory();
  private final Network network;
  private final List<SimulatedProcess> byMachine = new ArrayList<>();

  /**
   * Members by machine, then every guest there has been: each has a connection number of its own.
   */
  private final List<SimulatedProcess> byPeer = new ArrayList<>();

  private long holdIds;

  /** Starts every process. Set the network's delay before time passes. */
  public Simulation(Settings settings, long seed) {
    this.settings = settings;
    lease = new LeaseTiming(settings.timing());
    random = new SplittableRandom(seed);
    checker = new SafetyChecker(this, lease.length());
    network = new Network(this, machines(), random.split());
    List<Integer> everyMember = IntStream.range(0, settings.members()).boxed().toList();
    for (int machine = 0; machine < machines(); machine++) {
      byMachine.add(launch(machine, machine, configOf(machine, everyMember)));
    }
    byPeer.addAll(byMachine);
  }

  /** Returns what is simulated. */
  public Settings settings() {
    return settings;
  }

  /** Returns true time. */
  public SimulatedTime clock() {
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

  /** Returns an id that no attempt has had. */
  String newHoldId() {
    return "hold-" + ++holdIds;
  }

  /** Returns how many locks have been granted. */
  public long grants() {
    return checker.grants();
  }

  /** Kills the process on a machine, if there is one, and starts another that remembers nothing. */
  public void restart(int machine) {
    restart(machine, process(machine).config());
  }

  /** Restarts a member with a list of only those machines, itself among them. */
  public void restart(int machine, List<Integer> list) {
    restart(machine, configOf(machine, list));
  }

  private void restart(int machine, GroupConfig config) {
    process(machine).crash();
    boolean member = machine < settings.members();
    if (member && settings.members() == 1) {
      memory.lose();
    }
    SimulatedProcess next = launch(machine, member ? machine : byPeer.size(), config);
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

  SafetyChecker checker() {
    return checker;
  }

  GroupMemory memory() {
    return memory;
  }

  SimulatedProcess peer(int peer) {
    return byPeer.get(peer);
  }

  SimulatedProcess at(Address address) {
    return process(address.port());
  }

  private GroupConfig configOf(int machine, List<Integer> machines) {
    List<Address> list =
        machine < settings.members()
            ? machines.stream().sorted().map(each -> new Address(HOST, each)).toList()
            : List.of();
    int slot = list.isEmpty() ? GroupConfig.GUEST : list.indexOf(new Address(HOST, machine));
    return new GroupConfig(settings.scheme(), settings.timing().lease(), 0, list, slot);
  }

  private SimulatedProcess launch(int machine, int peer, GroupConfig config) {
    SimulatedProcess process =
        new SimulatedProcess(
            this, machine, peer, config, random.split(), around -> node(config, around));
    clock.after(random.nextLong(lease.tick()), () -> process.tickEvery(lease.tick()));
    return process;
  }

  private Node node(GroupConfig config, Environment environment) {
    return config.isMember()
        ? new Member(config, lease, environment, PLAIN)
        : new Guest(settings.members(), lease, environment, PLAIN);
  }
}
