package io.dmutex.comparison.worker;

import io.dmutex.comparison.subject.Clients;

/**
 * An order for a {@link Worker}: a record that travels as JSON, as its answer does.
 *
 * @param <A> the answer
 */
public interface Task<A> {
  /** Runs in the worker's JVM, on the clients that it was started with. */
  A run(Clients clients) throws Exception;

  /** Returns the answer's class. */
  Class<A> answerType();
}
