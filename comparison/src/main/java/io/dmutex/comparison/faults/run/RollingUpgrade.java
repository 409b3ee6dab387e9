package io.dmutex.comparison.faults.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.deployment.Deployment;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Round;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.stage.Stage;
import io.dmutex.comparison.faults.stage.WorkerProcess;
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
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.json.JsonMapper;

/**
 * Takes two contending workers from the last release to today's code, and back. Each way, the first
 * closes its client, the two versions run side by side, and the second is killed while it holds a
 * lock. So each version has to take over from a dead holder of the other.
 */
public final class RollingUpgrade {
  private static final String LOCK = Locks.NAMES.get(0);
  private static final int HANDOVERS = 10;
  private static final int HANDOVER_PATIENCE_LEASES = 10;

  /** Long enough that the hold would have run out without its renewals. */
  private static final double LONG_HOLD_LEASES = 1.25;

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
   */
  public static Verdict run(FaultRun run, Path releaseJar, String options)
      throws IOException, InterruptedException {
    return run.record(
        null,
        (deployment, stage) -> {
          List<Seat> today =
              deployment.seats().stream().limit(2).map(seat -> seat.withOptions(options)).toList();
          List<Seat> release =
              today.stream().map(seat -> seat.withClassPath(classPath(releaseJar))).toList();
          RollingUpgrade upgrade = new RollingUpgrade(deployment, stage);
          upgrade.director.direct(
              release,
              () -> {
                upgrade.roll("upgrade", today);
                upgrade.roll("roll back", release);
              });
        });
  }

  private void roll(String step, List<Seat> seats) throws InterruptedException {
    WorkerProcess first = stage.workers().get(0);
    WorkerProcess second = stage.workers().get(1);
    strike(
        first,
        new Fault(
            step + " after a close",
            Fault.Aim.HOLDER,
            Fault.Effect.HARMFUL,
            scene -> {
              first.shutDown();
              return () -> first.start(seats.get(0));
            }));
    awaitHandovers();
    holdAndInspect(first, second);
    holdAndInspect(second, first);
    strike(
        second,
        new Fault(
            step + " after a kill",
            Fault.Aim.HOLDER,
            Fault.Effect.FATAL,
            scene -> {
              second.kill();
              return () -> second.start(seats.get(1));
            }));
    awaitHandovers();
  }

  private void strike(WorkerProcess holder, Fault fault) throws InterruptedException {
    director.play(new Round(List.of(fault), LOCK, 0, 0, 0), director.pin(LOCK, holder::equals));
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
   * The observer must see the hold as it is, and take none of the library's own data for a lock.
   */
  private void holdAndInspect(WorkerProcess holder, WorkerProcess observer)
      throws InterruptedException {
    Stage.Pinned pinned = director.pin(LOCK, holder::equals);
    List<String> expected =
        List.of(Message.describeHold(LOCK, pinned.hold(), pinned.token(), holder.pid()));
    Thread.sleep(stage.leases(LONG_HOLD_LEASES).toMillis());
    List<String> inspected = observer.order(Verb.INSPECT, LOCK);
    List<String> listed =
        observer.order(Verb.LIST).stream()
            .filter(line -> !line.startsWith(Locks.NAMES.get(1) + ":"))
            .toList();
    if (!inspected.equals(expected) || !listed.equals(expected)) {
      String reason =
          "%s has %s, but inspect shows %s and list %s"
              .formatted(holder.name(), expected, inspected, listed);
      stage.history().add(new Event.Failed(stage.history().now(), observer.name(), reason));
    }
    holder.letGo(pinned.hold());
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
