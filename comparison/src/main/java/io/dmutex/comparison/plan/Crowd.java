package io.dmutex.comparison.plan;

import io.dmutex.comparison.subject.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Does one step for several things at once, for steps that mostly wait. */
public final class Crowd {
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  /**
   * A step that may block.
   *
   * @param <I> what it is done for
   * @param <O> its outcome
   */
  @FunctionalInterface
  public interface Step<I, O> {
    /** Takes the step. */
    O take(I item) throws InterruptedException;
  }

  private Crowd() {}

  /** Returns the outcomes in order. A step that fails is a problem, named by item and purpose. */
  public static <I, O> List<O> each(
      Collection<I> items, String purpose, Progress progress, Step<I, O> step)
      throws InterruptedException {
    List<Job<Optional<O>>> jobs = new ArrayList<>();
    for (I item : items) {
      String what = item + ", " + purpose;
      jobs.add(Job.call(what, () -> progress.attempt(what, () -> step.take(item))));
    }
    List<O> outcomes = new ArrayList<>();
    for (Job<Optional<O>> job : jobs) {
      job.await(PATIENCE).ifPresent(outcomes::add);
    }
    return outcomes;
  }
}
