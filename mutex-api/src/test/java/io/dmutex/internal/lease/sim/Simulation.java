package io.dmutex.internal.lease.sim;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.EngineClient;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.LeaseDriver;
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
  private static final List<List<String>> LOCKS =
      List.of(List.of("a"), List.of("b"), List.of("a", "b"));
  private static final int PROCESSES = 3;
  private static final int WORKERS_EACH = 2;

  /** One process, with its client and its way to the store. */
  record Node(SimulatedProcess process, SimulatedStore store, MutexClient client) {}

  final Timeline time = new Timeline();
  final Referee referee = new Referee(LEASE);
  final SimulatedServer server;
  private final Random random;
  private final List<Node> nodes = new ArrayList<>();
  private Runnable snapshot;
  private final Runnable empty;
  private boolean working = true;
  private int busyWorkers;

  Simulation(long seed, SimulatedServer.Flaw flaw) {
    random = new Random(seed);
    server = new SimulatedServer(time, LEASE, flaw);
    empty = server.snapshot();
    snapshot = empty;
  }

  Node addNode() {
    SimulatedProcess process = new SimulatedProcess(time, random);
    Intervals intervals = new Intervals(TIMING);
    SimulatedStore store = new SimulatedStore(time, random, server, process, intervals);
    LeaseDriver driver =
        new LeaseDriver(
            process, intervals, List.of(store), LeaseDriver.queue(random.nextInt(4) == 0));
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
    if (referee.grants() == grants || referee.losses() > losses) {
      referee.report("without faults, nothing was granted or a hold was lost");
    }
    working = false;
    while (busyWorkers > 0 && time.now() < 100 * LEASE) {
      time.advance(LEASE / 10);
    }
    time.advance(LEASE / 10);
    if (busyWorkers > 0 || !server.isEmpty()) {
      referee.report("a call never ended, or left something in the store");
    }
  }

  private void injectFault() {
    Node node = nodes.get(random.nextInt(nodes.size()));
    long length = random.nextLong(2 * LEASE);
    switch (random.nextInt(10)) {
      case 0 -> node.process().pause(length);
      case 1 -> node.process().suspend(length);
      case 2 -> node.store().cutUntil = time.now() + length;
      case 3 -> node.store().loss = random.nextDouble(0.4);
      case 4 -> node.store().setSubscribed(random.nextBoolean());
      case 5 -> server.revoke(random.nextBoolean() ? "a" : "b");
      case 6 -> snapshot = server.snapshot();
      case 7 -> forget(snapshot);
      case 8 -> flush();
      default -> {
        node.process().crash();
        nodes.remove(node);
        busyWorkers -= WORKERS_EACH;
        startWorkers(addNode());
      }
    }
  }

  private void forget(Runnable revert) {
    revert.run();
    nodes.forEach(node -> node.store().announceLoss());
  }

  private void startWorkers(Node node) {
    for (int i = 0; i < WORKERS_EACH; i++) {
      busyWorkers++;
      node.process().execute(() -> work(node));
    }
  }

  private void work(Node node) {
    if (!working) {
      busyWorkers--;
      return;
    }
    List<String> names = LOCKS.get(random.nextInt(LOCKS.size()));
    Duration maxWait = Duration.ofNanos(random.nextInt(4) == 0 ? 0 : random.nextLong(3 * LEASE));
    CompletableFuture<Hold> grant = node.client().allOf(names).acquireAsync(maxWait);
    if (random.nextInt(8) == 0) {
      node.process().after(random.nextLong(LEASE / 50), () -> grant.cancel(false));
    }
    grant.whenComplete(
        (hold, failure) -> {
          if (hold == null) {
            node.process().after(random.nextLong(LEASE / 10), () -> work(node));
          } else {
            hold(node, names, referee.admit(names, hold, node.process()));
          }
        });
  }

  private void hold(Node node, List<String> names, Referee.Grant grant) {
    node.process()
        .after(
            random.nextLong(random.nextInt(4) == 0 ? 2 * LEASE : LEASE / 10),
            () -> {
              referee.use(names, grant);
              grant.ended = true;
              grant.hold.releaseAsync().whenComplete((released, loss) -> work(node));
            });
  }
}
