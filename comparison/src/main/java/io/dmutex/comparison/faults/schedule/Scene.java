package io.dmutex.comparison.faults.schedule;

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
  /** Picks one by the seed. */
  public <T> T anyOf(List<T> choices) {
    return choices.get(dice.nextInt(choices.size()));
  }
}
