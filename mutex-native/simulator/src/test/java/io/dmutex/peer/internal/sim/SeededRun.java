package io.dmutex.peer.internal.sim;

import io.dmutex.internal.config.Timing;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.sim.SimulatedAttempt.State;
import io.dmutex.peer.internal.wire.Traffic;
import io.dmutex.spi.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * One seed: five leases of faults under load, and then a majority is connected while the others
 * stay as they are, die or return. The majority must settle, serve its waiters and fall quiet.
 * Every fourth seed is a {@link ListChange} instead, which must end with one group that does so.
 */
public final class SeededRun {
  private static final Timing TIMING = Timing.DEFAULT.withLease(Duration.ofSeconds(4));
  private static final long LEASE = TIMING.lease().toNanos();
  private static final boolean TRACE = Boolean.getBoolean("dmutex.trace");
  private static final double DRIFT = 0.015;
  private static final int[] SIZES = {1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5};

  private final SplittableRandom random;
  private final Simulation simulation;
  private final Network network;
  private final int members;
  private final Users users;
  private final ListChange.Shape shape;
  private long digest;
  private long messages;

  private SeededRun(Scheme scheme, long seed) {
    random = new SplittableRandom(seed);
    shape = ListChange.Shape.any(random);
    int size =
        random.nextInt(20) == 0 ? random.nextInt(6, 10) : SIZES[random.nextInt(SIZES.length)];
    members = changesList(seed) ? shape.machines() : size;
    Simulation.Settings settings =
        new Simulation.Settings(scheme, members, random.nextInt(3), TIMING, DRIFT, LEASE * 9 / 10);
    simulation = new Simulation(settings, random.nextLong());
    network = simulation.network();
    // Minimum holds do not pass from one list to another.
    users = new Users(simulation, random.split(), !changesList(seed), isCrowded(seed));
    network.setTap(
        (from, to, frame) -> {
          if (TRACE) {
            System.out.printf(
                "%.5f %d>%d %s%n", simulation.clock().now() / (double) LEASE, from, to, frame);
          }
          digest = 31 * digest + simulation.clock().now();
          messages += Traffic.Kind.of(frame) == Traffic.Kind.HEARTBEAT ? 0 : 1;
        });
  }

  /**
   * What a run did.
   *
   * @param digest of when each frame was sent
   */
  public record Result(long grants, long digest) {}

  /** Runs a seed, and throws what goes wrong with the way to replay it. */
  public static Result run(Scheme scheme, long seed) {
    SeededRun run = new SeededRun(scheme, seed);
    try {
      if (changesList(seed)) {
        run.changeList();
      } else {
        run.storm();
        run.calm();
      }
      return new Result(run.simulation.grants(), run.digest);
    } catch (RuntimeException e) {
      throw new AssertionError(
          "%s (%d members, at %.3f leases). Replay: scripts/soak --algorithm %s --from %d --seeds 1"
              .formatted(
                  e.getMessage(),
                  run.members,
                  run.simulation.clock().now() / (double) LEASE,
                  scheme,
                  seed),
          e);
    }
  }

  private static boolean changesList(long seed) {
    return seed % 4 == 3;
  }

  private static boolean isCrowded(long seed) {
    return seed % 5 == 0;
  }

  private void changeList() {
    network.setDelay(LEASE / 10_000, LEASE >> random.nextInt(6, 12));
    ListChange change = new ListChange(simulation, shape, random.split());
    users.start();
    simulation.clock().advance(random.nextLong(2 * LEASE));
    change.waver();
    users.stop();
    change.complete();
    List<Integer> list = change.newList();
    require(
        "the new list forms one view",
        () -> list.stream().allMatch(machine -> viewOf(machine).size() == list.size()),
        3 * LEASE);
    speedUpTheNetwork();
    simulation.clock().advance(LEASE); // Until the last users with a time limit have let go.
    requireService(list);
  }

  private void storm() {
    network.setDelay(LEASE / 10_000, LEASE >> random.nextInt(4, 12));
    simulation.clock().advance(random.nextLong(LEASE * 5 / 4));
    Faults faults = new Faults(simulation, random.split());
    users.start();
    faults.start();
    simulation.clock().advance(5 * LEASE);
    faults.stop();
    users.stop();
    require("every leave ends", faults::haveRunOut, 4 * LEASE);
  }

  private void calm() {
    speedUpTheNetwork();
    connectAMajority();
    require("a majority settles on a view", this::staysSettled, 6 * LEASE);
    requireService(grantingView());
  }

  /** So that even a long queue is served within a few leases. */
  private void speedUpTheNetwork() {
    network.setDelay(LEASE / 10_000, LEASE / 2_000);
  }

  private void requireService(List<Integer> machines) {
    List<SimulatedProcess> served = new ArrayList<>();
    machines.forEach(machine -> served.add(simulation.process(machine)));
    for (int guest = members; guest < simulation.machines(); guest++) {
      served.add(simulation.process(guest));
    }
    served.forEach(process -> users.waitPatiently(process, Users.NAMES.get(0)));
    List<SimulatedAttempt> owed =
        users.attempts().stream().filter(attempt -> served.contains(attempt.process())).toList();
    require(
        "every waiter is served",
        () -> owed.stream().noneMatch(a -> a.state() == State.WAITING || a.isHeld()),
        8 * LEASE);
    require("every minimum hold passes", () -> listsNothing(served.get(0)), 6 * LEASE);
    require("the group falls quiet", this::staysQuiet, 3 * LEASE);
    for (String name : Users.NAMES) {
      SimulatedAttempt attempt =
          served.get(random.nextInt(served.size())).request(name, false, false);
      require("a free lock is granted to a try", attempt::isValid, LEASE);
    }
    requireRoomForAll(served, "readers", Limits.SHARED);
    requireRoomForAll(served, "permits", served.size());
  }

  private void requireRoomForAll(List<SimulatedProcess> served, String name, int limit) {
    List<SimulatedAttempt> tries =
        served.stream().map(process -> process.request(name, false, false, limit, 0)).toList();
    require(
        name + " that try at once all enter",
        () -> tries.stream().allMatch(SimulatedAttempt::isValid),
        LEASE);
  }

  private boolean listsNothing(SimulatedProcess process) {
    CompletableFuture<List<LockStatus>> held = process.query(Query.list("", 1));
    simulation.runUntil(held::isDone, LEASE);
    return held.isDone() && held.join().isEmpty();
  }

  private void connectAMajority() {
    List<Integer> slots = new ArrayList<>(IntStream.range(0, members).boxed().toList());
    Collections.shuffle(slots, new Random(random.nextLong()));
    List<Integer> connected = new ArrayList<>(slots.subList(0, members / 2 + 1));
    for (int slot : slots.subList(connected.size(), members)) {
      switch (random.nextInt(4)) {
        case 0 -> connected.add(slot);
        case 1 -> simulation.process(slot).crash();
        case 2 -> network.cut(slot, slots.get(random.nextInt(members)));
        default -> {}
      }
    }
    connected.forEach(from -> connected.forEach(to -> network.heal(from, to)));
    for (int guest = members; guest < simulation.machines(); guest++) {
      connected.add(guest);
      for (int slot : slots) {
        network.heal(guest, slot);
        network.heal(slot, guest);
      }
    }
    connected.stream()
        .filter(machine -> !simulation.process(machine).isAlive())
        .forEach(simulation::restart);
    simulation.clock().advance(LEASE / 2); // Until the last cuts have been noticed.
  }

  private boolean staysSettled() {
    List<Integer> view = grantingView();
    return !view.isEmpty() && !simulation.runUntil(() -> !grantingView().equals(view), LEASE / 2);
  }

  private boolean staysQuiet() {
    long before = messages;
    simulation.clock().advance(LEASE / 4);
    return messages == before;
  }

  /** Returns a view in which every member is granting, or nothing. */
  private List<Integer> grantingView() {
    for (int slot = 0; slot < members; slot++) {
      List<Integer> view = viewOf(slot);
      if (!view.isEmpty() && view.stream().allMatch(other -> viewOf(other).equals(view))) {
        return view;
      }
    }
    return List.of();
  }

  private List<Integer> viewOf(int slot) {
    SimulatedProcess member = simulation.process(slot);
    return member.isAlive() ? member.node().grantingView() : List.of();
  }

  private void require(String what, BooleanSupplier condition, long limit) {
    if (!simulation.runUntil(condition, limit)) {
      throw new Violation("Progress: expected that " + what);
    }
  }
}
