package io.dmutex.comparison.faults.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.deployment.Deployment;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Round;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.stage.Stage;
import io.dmutex.comparison.faults.stage.WorkerProcess;
import io.dmutex.comparison.faults.worker.HoldKind;
import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.comparison.faults.worker.Message;
import io.dmutex.comparison.faults.worker.Message.Verb;
import io.dmutex.comparison.faults.worker.Worker;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.json.JsonMapper;

/**
 * Takes two contending workers from the last release to today's code, and back. Each way, the first
 * closes its client, the two versions run side by side, and the second is killed while it holds a
 * lock. So each version has to take over from a dead holder of the other. Today's code also takes
 * shared holds and permits, which the release does not know.
 */
public final class RollingUpgrade {
  private static final String LOCK = Locks.NAMES.get(0);
  private static final String OTHER_LOCK = Locks.NAMES.get(1);
  private static final int HANDOVERS = 10;
  private static final int HANDOVER_PATIENCE_LEASES = 10;

  /** Long enough that the hold would have run out without its renewals. */
  private static final double LONG_HOLD_LEASES = 1.25;

  /** The release's clients cannot be asked to honour a minimum hold that a store keeps. */
  private static final Set<HoldKind> TODAYS_HOLDS = Set.of(HoldKind.SHARED, HoldKind.PERMIT);

  private final Stage stage;
  private final Director director;

  private RollingUpgrade(Deployment deployment, Stage stage) {
    this.stage = stage;
    director = new Director(deployment, stage);
  }

  /**
   * Plays it, and checks the history.
   *
   * @param releaseJar the release's {@code dmutex.jar}, which has every backend inside
   * @param options for the URIs of both versions
   * @param upgrade the kind of today's long hold on the way up
   * @param rollback the same on the way back, and the kind that dies with its worker
   */
  public static Verdict run(
      FaultRun run, Path releaseJar, String options, HoldKind upgrade, HoldKind rollback)
      throws IOException, InterruptedException {
    return run.record(
        null,
        (deployment, stage) -> {
          List<Seat> today =
              deployment.seats().stream()
                  .limit(2)
                  .map(seat -> seat.withOptions(options).withHolds(TODAYS_HOLDS))
                  .toList();
          List<Seat> release =
              today.stream()
                  .map(seat -> seat.withClassPath(classPath(releaseJar)).withHolds(Set.of()))
                  .toList();
          RollingUpgrade deploy = new RollingUpgrade(deployment, stage);
          deploy.director.direct(
              release,
              () -> {
                deploy.roll("upgrade", today, upgrade);
                deploy.roll("roll back", release, rollback);
              });
        });
  }

  private void roll(String step, List<Seat> seats, HoldKind kind) throws InterruptedException {
    WorkerProcess first = stage.workers().get(0);
    WorkerProcess second = stage.workers().get(1);
    strike(
        first,
        kind,
        new Fault(
            step + " after a close",
            Fault.Aim.HOLDER,
            Fault.Effect.HARMFUL,
            scene -> {
              first.shutDown();
              return () -> first.start(seats.get(0));
            }));
    awaitHandovers();
    holdAndInspect(first, second, kind);
    strike(
        second,
        kind,
        new Fault(
            step + " after a kill",
            Fault.Aim.HOLDER,
            Fault.Effect.FATAL,
            scene -> {
              second.kill();
              return () -> second.start(seats.get(1));
            }));
  }

  private void strike(WorkerProcess holder, HoldKind kind, Fault fault)
      throws InterruptedException {
    Round round = new Round(List.of(fault), LOCK, kindFor(holder, kind), 0, 0, 0);
    director.play(round, director.pin(LOCK, round.hold(), List.of(holder)));
  }

  /** The release has only exclusive holds, and Redlock no permits. */
  private static HoldKind kindFor(WorkerProcess worker, HoldKind wanted) {
    return worker.seat().holds().contains(wanted) ? wanted : HoldKind.EXCLUSIVE;
  }

  /** There are two workers, so the handovers alternate in direction. */
  private void awaitHandovers() throws InterruptedException {
    History history = stage.history();
    List<String> holders = new ArrayList<>();
    boolean done =
        history.await(
            history.mark(),
            stage.leases(HANDOVER_PATIENCE_LEASES),
            event -> {
              if (event instanceof Event.Granted grant
                  && grant.ask().lock().equals(LOCK)
                  && (holders.isEmpty()
                      || !holders.get(holders.size() - 1).equals(grant.ask().worker()))) {
                holders.add(grant.ask().worker());
              }
              return holders.size() > HANDOVERS;
            });
    if (!done) {
      throw new IllegalStateException("the workers do not take turns; the holders were " + holders);
    }
  }

  /**
   * Each keeps one lock while the other asks for it. Today's worker asks only for that kind of
   * hold, so that no writer of its own stands between the two versions.
   */
  private void holdAndInspect(WorkerProcess first, WorkerProcess second, HoldKind kind)
      throws InterruptedException {
    for (WorkerProcess worker : List.of(first, second)) {
      Form form = kindFor(worker, kind).aimedAt(stage.lease());
      Locks.NAMES.forEach(lock -> worker.focus(lock, form));
    }
    Stage.Pinned ofFirst = director.pin(LOCK, kindFor(first, kind), List.of(first));
    Stage.Pinned ofSecond = director.pin(OTHER_LOCK, kindFor(second, kind), List.of(second));
    Thread.sleep(stage.leases(LONG_HOLD_LEASES).toMillis());
    inspect(second, ofFirst, ofSecond.lock());
    inspect(first, ofSecond, ofFirst.lock());
    for (Stage.Pinned pinned : List.of(ofFirst, ofSecond)) {
      stage.endFocus(pinned.lock());
      pinned.worker().letGo(pinned.hold());
    }
  }

  /**
   * The observer must see an exclusive hold as it is, and the lock of any other as held. It must
   * take none of the library's own data for a lock.
   */
  private void inspect(WorkerProcess observer, Stage.Pinned pinned, String ownLock)
      throws InterruptedException {
    String hold =
        Message.describeHold(pinned.lock(), pinned.hold(), pinned.token(), pinned.worker().pid());
    Predicate<String> showsIt =
        line ->
            pinned.form().isExclusive() ? line.equals(hold) : line.startsWith(pinned.lock() + ":");
    List<String> inspected = observer.order(Verb.INSPECT, pinned.lock());
    List<String> listed =
        observer.order(Verb.LIST).stream().filter(line -> !line.startsWith(ownLock + ":")).toList();
    if (!Stream.of(inspected, listed)
        .allMatch(lines -> lines.size() == 1 && showsIt.test(lines.get(0)))) {
      String reason =
          "%s has %s, but inspect shows %s and list %s"
              .formatted(pinned.worker().name(), hold, inspected, listed);
      stage.history().add(new Event.Failed(stage.history().now(), observer.name(), reason));
    }
  }

  /** The release, the worker and its JSON library: none of today's library can be loaded. */
  private static String classPath(Path releaseJar) {
    return Stream.concat(
            Stream.of(releaseJar),
            Stream.of(Worker.class, JsonMapper.class, JsonParser.class, JsonTypeInfo.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .map(url -> Path.of(URI.create(url.toString()))))
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }
}
