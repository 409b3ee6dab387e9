package io.dmutex.comparison.faults.run;

import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.deployment.Deployment;
import io.dmutex.comparison.faults.deployment.Target;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.history.Pulse;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Round;
import io.dmutex.comparison.faults.schedule.WorkerFaults;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.stage.Stage;
import io.dmutex.comparison.faults.worker.Defect;
import io.dmutex.comparison.faults.worker.HoldKind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One target under one seeded schedule.
 *
 * @param holds the kinds of holds at which faults aim, as far as the target has them
 * @param folder where the history and the workers' logs go
 */
public record FaultRun(Target target, Set<HoldKind> holds, long seed, Duration lease, Path folder) {
  private static final String RUNNER = "runner";

  interface Scenario {
    void play(Deployment deployment, Stage stage) throws IOException, InterruptedException;
  }

  /** Strikes once with each kind of fault that is chosen. A run with none fails. */
  public Verdict eachFaultOnce(Predicate<Fault> chosen) throws IOException, InterruptedException {
    return play(
        kinds -> {
          List<Fault> faults = kinds.stream().filter(chosen).toList();
          if (faults.isEmpty()) {
            throw new IllegalArgumentException("None of its faults was chosen: " + kinds);
          }
          return faults;
        },
        List::size,
        null);
  }

  /** Strikes so many times, with every kind in turn. */
  public Verdict faults(int count) throws IOException, InterruptedException {
    return play(kinds -> kinds, kinds -> count, null);
  }

  /** Strikes with each of these once, at a lock that may have a defect. */
  Verdict only(List<Fault> faults, @Nullable Defect defect)
      throws IOException, InterruptedException {
    return play(kinds -> faults, List::size, defect);
  }

  private Verdict play(
      UnaryOperator<List<Fault>> choice, ToIntFunction<List<Fault>> count, @Nullable Defect defect)
      throws IOException, InterruptedException {
    return record(
        defect,
        (deployment, stage) -> {
          List<Fault> faults =
              choice.apply(
                  Stream.concat(WorkerFaults.all().stream(), deployment.faults().stream())
                      .toList());
          List<Seat> seats =
              deployment.seats().stream().map(seat -> seat.withHolds(holds)).toList();
          Set<HoldKind> aimedAt = EnumSet.copyOf(holds);
          aimedAt.retainAll(seats.get(0).holds());
          if (aimedAt.isEmpty()) {
            throw new IllegalArgumentException("It has no holds of the kinds " + holds);
          }
          List<Round> rounds =
              Round.schedule(faults, aimedAt, count.applyAsInt(faults), targetSeed());
          Director director = new Director(deployment, stage);
          director.direct(seats, () -> director.play(rounds));
        });
  }

  /** Starts the target, records what a scenario does to it, and checks the history. */
  @SuppressWarnings("try") // The pulse works by being open.
  Verdict record(@Nullable Defect defect, Scenario scenario)
      throws IOException, InterruptedException {
    History history = new History(folder, target.name(), seed, lease);
    try (history) {
      try (Pulse pulse = new Pulse(RUNNER, history.clock(), history::add);
          Deployment deployment = target.starter().get();
          Stage stage = new Stage(history, lease, targetSeed(), defect)) {
        scenario.play(deployment, stage);
      } catch (RuntimeException e) {
        LoggerFactory.getLogger(FaultRun.class).debug("The run on {} stopped", target, e);
        history.add(new Event.Failed(history.now(), RUNNER, e.toString()));
      }
    }
    return Verdict.of(history.file());
  }

  /** Each target gets a schedule of its own, whichever others run with it. */
  private long targetSeed() {
    return seed * 31 + target.name().hashCode();
  }
}
