package io.dmutex.comparison.faults.run;

import io.dmutex.comparison.faults.deployment.Deployment;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Round;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.stage.Stage;
import io.dmutex.comparison.faults.stage.WorkerProcess;
import io.dmutex.comparison.faults.worker.HoldKind;
import io.dmutex.comparison.faults.worker.Message.Verb;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Plays rounds of faults. It only acts and records: the checker judges. */
final class Director {
  private static final int ROUNDS_BETWEEN_AUDITS = 10;

  // In leases. The first two are beyond the checker's limits, so that it sees them passed.
  private static final int TAKEOVER_PATIENCE = 5;
  private static final int RECOVERY_PATIENCE = 10;
  private static final int AUDIT_PATIENCE = 2;

  private final Deployment deployment;
  private final Stage stage;
  private final History history;

  Director(Deployment deployment, Stage stage) {
    this.deployment = deployment;
    this.stage = stage;
    history = stage.history();
  }

  /** What happens between the workers' first grants and the last audit. */
  interface Script {
    void run() throws InterruptedException;
  }

  /** Throws if the workers stop getting locks, since further faults would then show nothing. */
  void direct(List<Seat> seats, Script script) throws IOException, InterruptedException {
    try {
      for (Seat seat : seats) {
        stage.add(seat);
      }
      awaitRecovery(List.of());
      script.run();
      audit();
    } catch (RuntimeException e) {
      for (WorkerProcess worker : stage.workers()) {
        worker.dumpThreads();
      }
      throw e;
    }
  }

  void play(List<Round> rounds) throws InterruptedException {
    for (int i = 0; i < rounds.size(); i++) {
      prepare(rounds.get(i));
      play(rounds.get(i), pin(rounds.get(i)));
      if ((i + 1) % ROUNDS_BETWEEN_AUDITS == 0 && i + 1 < rounds.size()) {
        audit();
        orderAll(Verb.WORK);
      }
    }
  }

  /** Those workers go on asking for that kind of hold, until the stage ends the focus. */
  Stage.Pinned pin(String lock, HoldKind kind, List<WorkerProcess> aim)
      throws InterruptedException {
    return stage
        .pin(lock, kind.aimedAt(stage.lease()), aim, stage.leases(RECOVERY_PATIENCE))
        .orElseThrow(() -> new IllegalStateException("nobody got " + lock + " between faults"));
  }

  /** Only one worker asks for a long minimum, since all the others will have to wait for it. */
  private Stage.Pinned pin(Round round) throws InterruptedException {
    List<WorkerProcess> aim = stage.workers();
    if (round.hold() == HoldKind.MINIMUM) {
      aim = List.of(aim.get(Math.floorMod(round.seed(), aim.size())));
    }
    return pin(round.lock(), round.hold(), aim);
  }

  void play(Round round, Stage.Pinned pinned) throws InterruptedException {
    List<String> contenders = contenders();
    // A writer at the head of the queue would keep a semaphore's count from being put to the test.
    if (round.hold() != HoldKind.PERMIT) {
      stage.endFocus(round.lock());
    }
    Thread.sleep(stage.leases(round.delay()).toMillis());

    int mark = history.mark();
    List<Fault.Repair> repairs = strike(round, pinned);
    if (round.expectsTakeover()) {
      history.add(new Event.Orphaned(history.now(), pinned.hold()));
      awaitSuccessor(pinned, mark);
    } else {
      Thread.sleep(stage.leases(round.length()).toMillis());
    }
    for (Fault.Repair repair : repairs) {
      repair.run();
    }
    deployment.settle();
    stage.endFocus(round.lock());
    pinned.worker().letGo(pinned.hold());
    awaitRecovery(contenders);
  }

  private void prepare(Round round) throws InterruptedException {
    for (Fault fault : round.faults()) {
      if (fault.preparation() != null) {
        fault.preparation().run();
        Thread.sleep(stage.lease().toMillis());
      }
    }
  }

  private List<Fault.Repair> strike(Round round, Stage.Pinned pinned) throws InterruptedException {
    Random dice = new Random(round.seed());
    List<WorkerProcess> others = new ArrayList<>(stage.workers());
    others.remove(pinned.worker());
    WorkerProcess waiter = others.get(dice.nextInt(others.size()));
    List<Fault.Repair> repairs = new ArrayList<>();
    if (round.faults().size() > 1 && deployment.isMadeOfWorkers()) {
      stage.mayForget();
    }
    // Servers first, both ways: they should not have to wait for a worker's JVM.
    for (Fault fault :
        round.faults().stream().sorted(Comparator.comparing(Fault::aim).reversed()).toList()) {
      WorkerProcess victim = fault.aim() == Fault.Aim.HOLDER ? pinned.worker() : waiter;
      String struck =
          fault.aim() == Fault.Aim.HOLDER || fault.aim() == Fault.Aim.WAITER ? victim.name() : null;
      history.add(
          new Event.Struck(
              history.now(), fault.name(), struck, fault.effect() == Fault.Effect.HARMLESS));
      repairs.add(fault.strike().on(new Scene(stage, pinned, victim, dice)));
    }
    return repairs;
  }

  /**
   * Waits until a hold that took the old one's room has done its work, so that the old one is late.
   */
  private void awaitSuccessor(Stage.Pinned pinned, int mark) throws InterruptedException {
    Map<String, Form> holders = new HashMap<>(Map.of(pinned.hold(), pinned.form()));
    Set<String> successors = new HashSet<>();
    history.await(
        mark,
        stage.leases(TAKEOVER_PATIENCE),
        event -> {
          if (event instanceof Event.Granted grant && grant.ask().lock().equals(pinned.lock())) {
            holders.put(grant.hold(), grant.ask().wanted());
            if (!Form.fitTogether(List.copyOf(holders.values()))) {
              successors.add(grant.hold());
            }
          } else if (event instanceof Event.Released released
              && !released.hold().equals(pinned.hold())) {
            holders.remove(released.hold());
            return successors.contains(released.hold());
          }
          return false;
        });
  }

  /** Times those who were there before; a new JVM has classes to load first. */
  private void awaitRecovery(List<String> before) throws InterruptedException {
    List<String> survivors = contenders().stream().filter(before::contains).toList();
    int mark = history.mark();
    long healed = history.now();
    history.add(new Event.Healed(healed, survivors));
    if (!awaitGrants(survivors, mark, healed, stage.leases(RECOVERY_PATIENCE))
        || !awaitGrants(contenders(), mark, healed, WorkerProcess.PATIENCE)) {
      audit();
      throw new IllegalStateException("the run stopped, since some workers get no lock");
    }
    history.add(new Event.Settled(history.now()));
  }

  private boolean awaitGrants(
      Collection<String> contenders, int mark, long after, Duration patience)
      throws InterruptedException {
    Set<String> unserved = new HashSet<>(contenders);
    return unserved.isEmpty()
        || history.await(
            mark,
            patience,
            event ->
                event instanceof Event.Granted grant
                    && grant.at() > after
                    && unserved.remove(grant.ask().contender())
                    && unserved.isEmpty());
  }

  /** The clients stay open, so whatever one of them forgot is still being renewed. */
  private void audit() throws InterruptedException {
    orderAll(Verb.REST);
    long deadline = System.nanoTime() + stage.leases(AUDIT_PATIENCE).toNanos();
    while (true) {
      boolean lastLook = System.nanoTime() - deadline > 0;
      List<String> leftovers = new ArrayList<>(deployment.stored());
      if (leftovers.isEmpty() || lastLook) {
        leftovers.addAll(stage.workers().get(0).order(Verb.SURVEY));
      }
      if (leftovers.isEmpty() || lastLook) {
        history.add(new Event.Audited(history.now(), leftovers));
        return;
      }
      Thread.sleep(stage.leases(0.125).toMillis());
    }
  }

  private void orderAll(Verb verb) throws InterruptedException {
    for (WorkerProcess worker : stage.workers()) {
      worker.order(verb);
    }
  }

  private List<String> contenders() {
    return stage.workers().stream().flatMap(worker -> worker.contenders().stream()).toList();
  }
}
