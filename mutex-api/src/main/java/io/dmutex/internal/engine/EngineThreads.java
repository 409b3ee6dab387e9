package io.dmutex.internal.engine;

import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.concurrent.Suspensions;
import java.util.concurrent.Executor;

/** Where the engine's work runs. A simulator puts all of it on one thread, under its own clock. */
public interface EngineThreads {
  /** Returns the clock, and what ends waits. It runs no user code. */
  Scheduler timer();

  /** Returns what watches holds. It is apart, so that no flood of time-outs can delay a lapse. */
  Scheduler deadlines();

  /** Returns what completes users' futures. */
  Executor callbacks();

  /** Returns how many of those have not yet begun. */
  int callbackBacklog();

  /** Returns what tells holders of a loss. That news must never queue behind completions. */
  Executor lossNotices();

  /** Returns what interrupts holders. No listener, however long it blocks, can hold that up. */
  Executor interrupts();

  /** Returns what runs the work of each leader's term, on a new thread. */
  Executor leaders();

  /** Returns what delivers events, in order. Its {@code execute} takes no lock. */
  Executor events();

  /** Returns the measure of how long this machine has been suspended. */
  Suspensions suspensions();

  /** Lets the callbacks that are queued start, waiting up to the limit, and ends the threads. */
  void stop(long nanos);
}
