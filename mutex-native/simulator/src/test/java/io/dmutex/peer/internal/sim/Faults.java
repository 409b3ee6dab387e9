package io.dmutex.peer.internal.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;

/** Does harm at random. Each run uses only some kinds, so that the rare ones get their turn. */
final class Faults {
  private enum Kind {
    RESET,
    STALL,
    STRAGGLERS,
    CUT_ONE_WAY,
    CUT_LINK,
    ISOLATE,
    SPLIT,
    HEAL,
    PAUSE,
    SUSPEND,
    SET_CLOCK_FORWARD,
    CRASH,
    RESTART,
    RESTART_ALL,
    LEAVE
  }

  private final Simulation simulation;
  private final Network network;
  private final SplittableRandom random;
  private final long lease;
  private final List<Kind> kinds;
  private final List<SimulatedProcess> leavers = new ArrayList<>();
  private long lastWaitEndsAt;
  private boolean stopped;

  Faults(Simulation simulation, SplittableRandom random) {
    this.simulation = simulation;
    this.network = simulation.network();
    this.random = random;
    lease = simulation.settings().timing().lease().toNanos();
    kinds =
        Arrays.stream(Kind.values())
            .filter(
                kind -> kind == Kind.HEAL || random.nextInt(kind == Kind.RESTART_ALL ? 8 : 2) == 0)
            .toList();
  }

  void start() {
    strikeEvery(lease >> random.nextInt(5));
  }

  void stop() {
    stopped = true;
  }

  /** Tells whether every pause, stall and leave has ended. Cuts and crashes stay. */
  boolean haveRunOut() {
    return simulation.clock().now() > lastWaitEndsAt
        && leavers.stream().noneMatch(SimulatedProcess::isAlive);
  }

  private void strikeEvery(long meanGap) {
    later(
        random.nextLong(2 * meanGap),
        () -> {
          strike(kinds.get(random.nextInt(kinds.size())), anyMachine(), anyMachine());
          strikeEvery(meanGap);
        });
  }

  private void strike(Kind kind, int a, int b) {
    switch (kind) {
      case RESET -> network.reset(a, b);
      case STALL -> network.stall(a, b, aWait());
      case STRAGGLERS -> {
        long time = aWait();
        eachMachine(to -> network.stall(a, to, time));
        later(random.nextLong(time), () -> eachMachine(to -> network.overtake(a, to)));
      }
      case CUT_ONE_WAY -> cutForAWhile(a, b, aWhile());
      case CUT_LINK -> separate(1 << a, 1 << b);
      case ISOLATE -> separate(1 << a, ~(1 << a));
      case SPLIT -> {
        int side = random.nextInt();
        separate(side, ~side);
      }
      case HEAL -> eachMachine(from -> eachMachine(to -> network.heal(from, to)));
      case PAUSE -> simulation.process(a).pause(aWait());
      case SUSPEND -> simulation.process(a).suspend(aWait());
      case SET_CLOCK_FORWARD -> simulation.process(a).feignSuspension(aWhile());
      case CRASH -> {
        simulation.process(a).crash();
        reviveLater(a);
      }
      case RESTART -> simulation.restart(a);
      case RESTART_ALL -> {
        for (int member = 0; member < simulation.settings().members(); member++) {
          simulation.restart(member);
        }
      }
      case LEAVE -> {
        leavers.add(simulation.process(a));
        simulation.process(a).leave();
        reviveLater(a);
      }
    }
  }

  private void separate(int left, int right) {
    long time = aWhile() + aWhile();
    for (int a = 0; a < simulation.machines(); a++) {
      for (int b = 0; b < simulation.machines(); b++) {
        if ((left >> a & 1) == 1 && (right >> b & 1) == 1) {
          cutForAWhile(a, b, time);
          cutForAWhile(b, a, time);
        }
      }
    }
  }

  private void cutForAWhile(int from, int to, long time) {
    network.cut(from, to);
    later(time, () -> network.heal(from, to));
  }

  private void reviveLater(int machine) {
    later(
        aWhile(),
        () -> {
          if (simulation.process(machine).isAlive()) {
            reviveLater(machine);
          } else {
            simulation.restart(machine);
          }
        });
  }

  private void later(long delay, Runnable action) {
    simulation
        .clock()
        .after(
            delay,
            () -> {
              if (!stopped) {
                action.run();
              }
            });
  }

  private long aWait() {
    long time = aWhile();
    lastWaitEndsAt = Math.max(lastWaitEndsAt, simulation.clock().now() + time);
    return time;
  }

  private long aWhile() {
    return 1 + random.nextLong(random.nextBoolean() ? 2 * lease : lease / 2);
  }

  private int anyMachine() {
    return random.nextInt(simulation.machines());
  }

  private void eachMachine(IntConsumer action) {
    for (int machine = 0; machine < simulation.machines(); machine++) {
      action.accept(machine);
    }
  }
}
