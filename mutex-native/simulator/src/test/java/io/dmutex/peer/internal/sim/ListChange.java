package io.dmutex.peer.internal.sim;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A deployment that cannot make up its mind: it moves machines between two lists in any order,
 * cleanly or by killing them, and at last completes the change. Between the two groups, links are
 * cut only when they have had time to meet, since nothing can protect lists that never do.
 */
final class ListChange {
  /** How many machines are only in the old list, in both, and only in the new one. */
  record Shape(int leaving, int staying, int coming) {
    private static final List<Shape> ALL =
        List.of(
            new Shape(0, 3, 2),
            new Shape(2, 3, 0),
            new Shape(1, 2, 1),
            new Shape(0, 1, 2),
            new Shape(2, 1, 0),
            new Shape(0, 2, 1),
            new Shape(0, 3, 4),
            new Shape(4, 3, 0));

    static Shape any(SplittableRandom random) {
      return ALL.get(random.nextInt(ALL.size()));
    }

    int machines() {
      return leaving + staying + coming;
    }
  }

  private static final int STEPS = 24;

  private final Simulation simulation;
  private final SplittableRandom random;
  private final long lease;
  private final List<Integer> machines;
  private final List<Integer> oldList;
  private final List<Integer> newList;
  private final Map<Integer, List<Integer>> listByMachine = new HashMap<>();

  /** Whether the members that stay are too few to show that the old group has no majority. */
  private final boolean leaversHaveAMajority;

  private boolean aLeaverWasKilled;

  /** Starts the old group. */
  ListChange(Simulation simulation, Shape shape, SplittableRandom random) {
    this.simulation = simulation;
    this.random = random;
    lease = simulation.settings().timing().lease().toNanos();
    machines = new ArrayList<>(IntStream.range(0, shape.machines()).boxed().toList());
    Collections.shuffle(machines, new Random(random.nextLong()));
    oldList = machines.subList(0, shape.leaving() + shape.staying());
    newList = machines.subList(shape.leaving(), machines.size());
    leaversHaveAMajority = shape.leaving() > oldList.size() / 2;
    machines.forEach(machine -> simulation.process(machine).crash());
    oldList.forEach(machine -> start(machine, oldList));
  }

  List<Integer> newList() {
    return newList;
  }

  void waver() {
    int percentNew = random.nextInt(30, 90);
    for (int step = 0; step < STEPS; step++) {
      int machine = anyMachine();
      switch (random.nextInt(10)) {
        case 0 -> splitForAWhile();
        case 1 -> simulation.network().reset(machine, anyMachine());
        case 2 -> simulation.process(machine).pause(random.nextLong(2 * lease));
        case 3 -> simulation.network().stall(machine, anyMachine(), random.nextLong(lease / 4));
        default -> move(machine, random.nextInt(100) < percentNew ? newList : oldList);
      }
      pass(random.nextLong(lease >> random.nextInt(4)));
    }
    pass(2 * lease); // Until every pause has ended.
  }

  void complete() {
    for (int machine : machines) {
      if (!runsOn(machine, newList)) {
        move(machine, newList);
      }
    }
    if (leaversHaveAMajority && aLeaverWasKilled) {
      // That looks like a partition, and the manual's cure is a restart.
      newList.forEach(machine -> simulation.process(machine).crash());
      newList.forEach(machine -> start(machine, newList));
    }
  }

  /** Stops what runs on a machine, and starts it on the list if that has it. */
  private void move(int machine, List<Integer> list) {
    SimulatedProcess process = simulation.process(machine);
    if (random.nextInt(3) == 0) {
      aLeaverWasKilled |= !newList.contains(machine);
      process.crash();
    } else {
      process.leave();
      simulation.runUntil(() -> !process.isAlive(), 4 * lease);
    }
    if (list.contains(machine)) {
      start(machine, list);
    }
  }

  private void start(int machine, List<Integer> list) {
    listByMachine.put(machine, list);
    simulation.restart(machine, list);
  }

  private void splitForAWhile() {
    pass(2 * lease);
    if (!aGroupHasAllItsMembersGranting()) {
      return;
    }
    pass(lease / 2);
    int side = random.nextInt();
    for (int a : machines) {
      for (int b : machines) {
        if ((side >> a & 1) != (side >> b & 1)) {
          simulation.network().cut(a, b);
        }
      }
    }
    pass(random.nextLong(4 * lease));
    machines.forEach(a -> machines.forEach(b -> simulation.network().heal(a, b)));
    pass(lease / 2);
  }

  private boolean aGroupHasAllItsMembersGranting() {
    for (List<Integer> list : List.of(oldList, newList)) {
      List<Integer> up = list.stream().filter(machine -> runsOn(machine, list)).toList();
      if (!up.isEmpty() && up.stream().allMatch(this::isGranting)) {
        return true;
      }
    }
    return false;
  }

  private boolean runsOn(int machine, List<Integer> list) {
    return simulation.process(machine).isAlive() && list.equals(listByMachine.get(machine));
  }

  private boolean isGranting(int machine) {
    return !simulation.process(machine).node().grantingView().isEmpty();
  }

  private int anyMachine() {
    return random.nextInt(machines.size());
  }

  private void pass(long nanos) {
    simulation.clock().advance(nanos);
  }
}
