package io.dmutex.internal.lease.sim;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.EngineClient;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.spi.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * The real engine and lease driver, in a few simulated processes that contend for a few names while
 * faults befall them, their network and their store. A seed replays exactly.
 */
final class Simulation {
  static final long LEASE = Duration.ofSeconds(2).toNanos();

  private static final Timing TIMING = Timing.DEFAULT.withLease(Duration.ofNanos(LEASE));
  private static final List<String> NAMES = List.of("a", "b");
  private static final List<List<String>> LOCKS = List.of(List.of("a"), List.of("b"), NAMES);

  /** The limits that a run's workers choose from. */
  private static final List<List<Integer>> MIXES =
      List.of(
          List.of(Limits.EXCLUSIVE),
          List.of(Limits.EXCLUSIVE, Limits.SHARED, Limits.SHARED),
          List.of(2, 2, 3),
          List.of(Limits.EXCLUSIVE, 2, 3, Limits.SHARED));

  private static final int PROCESSES = 3;

  /** One process, with its client and its way to the store. */
  record Node(SimulatedProcess process, SimulatedStore store, MutexClient client) {}

  final Timeline time = new Timeline();
  final Referee referee;
  final SimulatedServer server;
  private final Random random;
  private final List<Integer> limits;
  private final boolean usesMinimums;

  /** Whether many workers in each process want one name for a moment, and so pass it on. */
  private final boolean hot;

  private final int workersEach;
  private final List<Node> nodes = new ArrayList<>();
  private Runnable snapshot;
  private final Runnable empty;
  private boolean working = true;
  private int busyWorkers;
  private long lastBreak;

  Simulation(long seed, Flaw flaw) {
    random = new Random(seed);
    limits = MIXES.get(Math.floorMod(seed, MIXES.size()));
    usesMinimums = seed / MIXES.size() % 2 != 0;
    server = new SimulatedServer(time, LEASE, flaw);
    referee = new Referee(time, LEASE, server);
    hot = seed % 3 == 0;
    workersEach = hot ? 6 : 2;
    empty = server.snapshot();
    snapshot = empty;
  }

  Node addNode() {
    return addNode(/* replicated= */ random.nextInt(4) == 0);
  }

  Node addNode(boolean replicated) {
    SimulatedProcess process = new SimulatedProcess(time, random);
    Intervals intervals = new Intervals(TIMING);
    SimulatedStore store = new SimulatedStore(time, random, server, process, intervals);
    LeaseDriver driver =
        new LeaseDriver(process, intervals, List.of(store), LeaseDriver.queue(replicated));
    driver.start();
    Node node = new Node(process, store, new EngineClient(new SimulatedBackend(driver), process));
    nodes.add(node);
    return node;
  }

  /** Has the server lose all its data. */
  void flush() {
    forget(empty);
  }

  /** Runs a time of faults, then a calm one in which all must get on, and then stops the work. */
  void run() {
    for (int i = 0; i < PROCESSES; i++) {
      startWorkers(addNode());
    }
    for (int fault = 0; fault < 20; fault++) {
      time.advance(random.nextLong(LEASE));
      injectFault();
    }
    for (Node node : nodes) {
      node.store().loss = 0;
    }
    time.advance(6 * LEASE);

    int grants = referee.grants();
    int losses = referee.losses();
    time.advance(6 * LEASE);
    if (referee.grants() == grants) {
      referee.report("without faults, nothing was granted");
    }
    if (referee.losses() > losses) {
      referee.report("without faults, a hold was lost");
    }
    working = false;
    while (busyWorkers > 0 && time.now() < 100 * LEASE) {
      time.advance(LEASE / 10);
    }
    time.advance(LEASE / 10);
    if (busyWorkers > 0 || NAMES.stream().anyMatch(this::hasLeftovers)) {
      referee.report("a call never ended, or left something in the store");
    }
  }

  private boolean hasLeftovers(String name) {
    return server.hasWaiters(name)
        || !server.holdIds(name).stream().allMatch(referee::knowsMinimumOf);
  }

  private void injectFault() {
    Node node = pick(nodes);
    long length = random.nextLong(2 * LEASE);
    switch (random.nextInt(10)) {
      case 0 -> node.process().pause(length);
      case 1 -> node.process().suspend(length);
      case 2 -> node.store().cutUntil = time.now() + length;
      case 3 -> node.store().loss = random.nextDouble(0.4);
      case 4 -> node.store().setSubscribed(random.nextBoolean());
      case 5 -> breakAHold(pick(NAMES));
      case 6 -> snapshot = server.snapshot();
      case 7 -> forget(snapshot);
      case 8 -> flush();
      default -> {
        node.process().crash();
        nodes.remove(node);
        busyWorkers -= workersEach;
        startWorkers(addNode());
      }
    }
  }

  private void breakAHold(String name) {
    List<String> ids = server.holdIds(name);
    if (ids.isEmpty()) {
      return;
    }
    String id = pick(ids);
    long brokenAt = time.now();
    // One that is put back in a restart wait, or granted anew, may be broken a second time.
    lastBreak = brokenAt;
    referee.noteBreak(id);
    server.revoke(name, id);
    time.after(
        LEASE,
        () -> {
          if (lastBreak == brokenAt
              && server.isBroken(name, id)
              && !referee.hasForgottenSince(brokenAt)) {
            referee.report("a broken hold of " + name + " outlasted its lease");
          }
        });
  }

  private void forget(Runnable revert) {
    revert.run();
    referee.noteForgetting();
    nodes.forEach(node -> node.store().announceLoss());
  }

  private void startWorkers(Node node) {
    for (int i = 0; i < workersEach; i++) {
      busyWorkers++;
      node.process().execute(() -> work(node));
    }
  }

  private void work(Node node) {
    if (!working) {
      busyWorkers--;
      return;
    }
    Wish wish = nextWish();
    Duration maxWait = Duration.ofNanos(random.nextInt(4) == 0 ? 0 : random.nextLong(3 * LEASE));
    CompletableFuture<Hold> grant = wish.mutexOf(node.client()).acquireAsync(maxWait);
    if (random.nextInt(8) == 0) {
      node.process().after(random.nextLong(LEASE / 50), () -> grant.cancel(false));
    }
    grant.whenComplete(
        (hold, failure) -> {
          if (hold == null) {
            node.process().after(random.nextLong(LEASE / 10), () -> work(node));
          } else {
            hold(node, referee.admit(wish, hold, node.process()));
          }
        });
  }

  private Wish nextWish() {
    if (hot && random.nextInt(16) > 0) {
      return new Wish(LOCKS.get(0), Limits.EXCLUSIVE, 0);
    }
    int limit = pick(limits);
    long minHold = usesMinimums && random.nextInt(4) == 0 ? random.nextLong(3 * LEASE) : 0;
    return new Wish(Limits.isPermit(limit) ? LOCKS.get(0) : pick(LOCKS), limit, minHold);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void hold(Node node, Referee.Grant grant) {
    long usual = hot ? LEASE / 200 : LEASE / 10;
    node.process()
        .after(
            random.nextLong(random.nextInt(hot ? 64 : 4) == 0 ? 2 * LEASE : usual),
            () -> {
              referee.use(grant);
              grant.ended = true;
              grant.hold.releaseAsync().whenComplete((released, loss) -> work(node));
            });
  }
}
