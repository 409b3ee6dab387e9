package io.dmutex.comparison.plan;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells the reader where a run is, and keeps what went wrong. Safe for several threads. */
public final class Progress {
  private final PrintWriter out;
  private final long startedAt = System.nanoTime();
  private final List<String> problems = new CopyOnWriteArrayList<>();

  /** Starts the clock. */
  public Progress(PrintWriter out) {
    this.out = out;
  }

  /** Prints a line after the time that the run has taken. */
  public void say(String line) {
    Duration time = elapsed();
    out.printf(Locale.ROOT, "[%2d:%02d] %s%n", time.toMinutes(), time.toSecondsPart(), line);
    out.flush();
  }

  /** Notes something that makes the run count as failed. */
  public void problem(String text) {
    problems.add(text);
    say("PROBLEM " + text);
  }

  /** Does one step. If it fails, that becomes a problem and the run goes on without its result. */
  public <T> Optional<T> attempt(String what, Callable<T> step) throws InterruptedException {
    try {
      return Optional.of(step.call());
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      problem(what + ": " + (e instanceof IllegalStateException ? e.getMessage() : e.toString()));
      return Optional.empty();
    }
  }

  /** Returns what has gone wrong so far. */
  public List<String> problems() {
    return List.copyOf(problems);
  }

  /** Returns the time that the run has taken. */
  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startedAt);
  }
}
