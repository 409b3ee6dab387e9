package io.dmutex.spi;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.Timing;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One client's link to whatever decides who holds a lock. It queues an attempt, reports its grant,
 * keeps it alive and ends it; the engine does the rest.
 *
 * <p>Methods are called from any thread, perhaps an interrupted one, and from within the backend's
 * own calls on a {@link LockListener}. Only {@link #close} may block. Arguments are already
 * checked.
 *
 * <p>The engine bounds every future by {@link Timing#timeout()} and cancels an admin future that it
 * gives up on. A failed future's message is shown to the user, so it holds no secret.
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

  /** Describes a holder of a name, best the oldest, and counts them; empty if there is none. */
  CompletableFuture<Optional<MutexInfo>> inspect(String name);

  /** Describes every holder of a name, in any order. */
  default CompletableFuture<List<MutexInfo>> holders(String name) {
    return inspect(name).thenApply(holder -> holder.stream().toList());
  }

  /** Describes a name's first living waiters, in order. The limit also bounds the server's work. */
  CompletableFuture<List<MutexWaiter>> waiters(String name, int limit);

  /**
   * Describes up to {@code limit} held names that start with the prefix, in any order.
   *
   * @param onProgress for a listing that may outlast the time-out: the engine waits for as long as
   *     each step calls it
   */
  CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress);

  /**
   * Revokes that hold if it has the name, and tells whether it did. Its renewals fail from then on,
   * and its listener hears that it is lost. The name stays taken until that attempt has ended or
   * its lease has run out. Its minimum hold ends, also if that is all that is left of it.
   */
  CompletableFuture<Boolean> breakHold(String name, String holdId);

  /**
   * Finds out whether the backend is fit for locks: its version, settings or members. The engine
   * adds a trial lock. The future fails, with the reason, if the backend cannot be reached.
   */
  CompletableFuture<List<Finding>> check();

  /**
   * Closes connections and stops threads, in bounded time. The engine has ended every attempt by
   * then, and given the backend its time-out to confirm that.
   */
  @Override
  void close();
}
