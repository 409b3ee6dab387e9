package io.dmutex.comparison.faults.schedule;

import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.stage.Stage;
import io.dmutex.comparison.faults.stage.WorkerProcess;
import java.util.List;
import java.util.Random;

/**
 * What a fault finds when it strikes.
 *
 * @param victim the holder for a fault that aims at it, and otherwise another worker
 */
public record Scene(Stage stage, Stage.Pinned pinned, WorkerProcess victim, Random dice) {
  /**
   * Records the fault's documented price: the round's lock may not be granted for so many leases.
   */
  public void withhold(double leases) {
    withhold(pinned.lock(), leases);
  }

  /** Does the same for any lock. */
  public void withhold(String lock, double leases) {
    History history = stage.history();
    history.add(new Event.Withheld(history.now(), lock, Clock.micros(stage.leases(leases))));
  }

  /**
   * Runs a step during which no server answers. A long one explains a lost hold, as any pause does.
   */
  public void pauseFor(Runnable step) {
    History history = stage.history();
    long from = history.now();
    step.run();
    history.add(new Event.Paused(history.now(), from, "server"));
  }

  /** Picks one by the seed. */
  public <T> T anyOf(List<T> choices) {
    return choices.get(dice.nextInt(choices.size()));
  }
}
