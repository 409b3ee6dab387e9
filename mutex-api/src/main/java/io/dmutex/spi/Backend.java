package io.dmutex.spi;

import io.dmutex.internal.config.Timing;

/**
 * One client's link to whatever decides who holds a lock. It queues an attempt, reports its grant,
 * keeps it alive and ends it; the engine does the rest.
 *
 * <p>Methods are called from any thread, perhaps an interrupted one, and from within the backend's
 * own calls on a {@link LockListener}. Only {@link #close} may block. Arguments are already
 * checked.
 *
 * <p>The engine bounds every future by {@link Timing#timeout()}. A failure's message is shown to
 * the user, so it holds no secret.
 */
public interface Backend extends AutoCloseable {
  /** Returns the lease and the time-out. The lease may change when a server grants another. */
  Timing timing();

  /** Says where the backend is, for messages, as in "Redis at localhost:6379". No secrets. */
  String describe();

  /** Says which part of the store has the locks, as in {@code root "/dmutex"}; empty if all. */
  default String describeNamespace() {
    return "";
  }

  /**
   * Asks for the lock, retrying through outages, and keeps the place or the grant alive until the
   * attempt is ended. Requests on one name should queue in the order of these calls.
   */
  Attempt request(LockRequest request, LockListener listener);

  /**
   * Tells whether an exclusive lock passes from one of this client's attempts to the next without a
   * round trip, when no other place lies between them. The engine then gathers a name's waiters, so
   * that they queue side by side.
   */
  default boolean passesLocally() {
    return false;
  }

  /** Runs a task that makes several requests, now or soon, so that these travel together. */
  default void together(Runnable requests) {
    requests.run();
  }

  /**
   * Refuses a {@linkplain Limits limit} that this backend cannot keep, before any request is made.
   *
   * @throws UnsupportedOperationException with the reason
   */
  default void checkLimit(int limit) {}

  /** Returns the side of the backend that answers an operator. */
  BackendAdmin admin();

  /**
   * Closes connections and stops threads, in bounded time. The engine has ended every attempt by
   * then, and given the backend its time-out to confirm that.
   */
  @Override
  void close();
}
