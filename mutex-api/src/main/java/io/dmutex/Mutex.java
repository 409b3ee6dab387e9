package io.dmutex;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A named lock. Waiters are served in the order in which they reach the backend's queue. A client
 * may send a waiter late: by up to 100 ms if it has others for the name, and by more under
 * overload. Redlock keeps the order only roughly, and a token ring serves its members in turn.
 *
 * <p>{@link #call} and {@link #asLock()} belong to a thread, and re-enter each other in any order:
 * an inner entry has the same token, its options are ignored, and the outermost releases. A {@link
 * Hold} from {@code acquire} belongs to no thread, and two of them exclude each other even on one.
 * Asking for one on a thread that has the name through {@code call} or {@code asLock()} throws
 * {@link IllegalStateException}, since that thread would wait for itself.
 *
 * <p>A waiting call rides out an outage until its {@code maxWait}. It then reports "busy" only if
 * it is known to be queued, and throws {@link MutexUnavailableException} otherwise. A {@code
 * maxWait} of zero means one attempt, bounded by the client's {@code timeout}; a negative one is
 * refused. A short wait that has had no answer runs on for one, up to a second in all, or up to
 * {@code timeout} while the client makes its first connection. A refusal that waiting cannot cure,
 * such as a wrong password, is thrown at once. A call that ends without a hold leaves nothing
 * behind.
 *
 * <p>Its holds are exclusive, unless it comes from {@link #shared()} or {@link
 * MutexClient#semaphore}. All three forms of one name wait in one queue. A thread may re-enter a
 * name in a form that admits at least as many holders as one that it has, such as the shared form
 * inside the exclusive one; the hold then stays as it is until the thread has left both. The
 * reverse throws {@link IllegalStateException} at once.
 *
 * <p>Do not implement this interface: it may gain methods.
 */
public interface Mutex {
  /** Waits for the lock as long as it takes. */
  Hold acquire() throws InterruptedException;

  /**
   * Waits for the lock up to {@code maxWait}.
   *
   * @throws MutexTimeoutException if someone else still has it
   * @throws MutexUnavailableException if the backend did not answer
   */
  Hold acquire(Duration maxWait) throws InterruptedException;

  /**
   * Takes the lock, or a share or permit of it, if that needs no wait behind a holder or a waiter.
   * An interrupt does not disturb the call and stays set.
   *
   * @return the hold, or empty if the lock is busy and for no other reason
   * @throws MutexUnavailableException if the backend did not answer within {@code timeout}
   */
  Optional<Hold> tryAcquire();

  /** Like {@link #acquire(Duration)}, but returns empty if someone else still has the lock. */
  Optional<Hold> tryAcquire(Duration maxWait) throws InterruptedException;

  /**
   * Like {@link #acquire(Duration)}, without blocking. Completing the future yourself, as {@code
   * cancel} and {@code orTimeout} do, withdraws the attempt or releases a grant that raced with it.
   * The future completes on one of the client's callback threads, where it is safe to block.
   */
  CompletableFuture<Hold> acquireAsync(Duration maxWait);

  /**
   * Runs the body on this thread while holding the lock, and releases it afterwards unless the
   * thread had it already.
   *
   * @throws X if the body does; a loss of the lock is then added to it as suppressed
   * @throws MutexLostException if the body returned but the lock was lost while it ran
   */
  <T extends @Nullable Object, X extends Exception> T call(
      Duration maxWait, HeldFunction<T, X> body) throws X, InterruptedException;

  /**
   * Like {@link #call}, without blocking. The lock is released when the body's stage completes, and
   * then the result does. Cancelling the result withdraws an attempt that still waits, but never
   * takes the lock from a body that has begun.
   */
  <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Duration maxWait, Function<? super Hold, ? extends CompletionStage<T>> body);

  /**
   * Returns this lock as a thread-owned, reentrant {@link Lock}. Entries are counted per client,
   * name and thread, whichever object they go through. Once the lock is lost, {@code unlock()} and
   * re-entry throw {@link MutexLostException}. A lock whose thread has ended is released within
   * half a lease. Conditions are not supported.
   */
  Lock asLock();

  /**
   * Returns the shared form of this lock, with the same options. Any number may hold it at once,
   * but never beside an exclusive holder. Those who come after a waiting writer queue behind it.
   *
   * @throws UnsupportedOperationException if this is a semaphore
   */
  Mutex shared();

  /**
   * Returns the shared and the exclusive form of this lock, each as by {@link #asLock()}.
   *
   * @throws UnsupportedOperationException if this is a semaphore
   */
  ReadWriteLock asReadWriteLock();

  /**
   * Stands for this lock until the result is closed, and returns at once. Each grant begins a term,
   * in which the work runs on a new daemon thread that has the lock as if through {@link #call}.
   *
   * <p>A loss, {@link Leadership#resign} or closing interrupts the work. The lock is released only
   * after the work has returned, except that a lost one waits for it for a lease at most. Work that
   * throws is logged. After work that has ended by itself, the candidate pauses for a second. On a
   * semaphore, as many candidates lead at once as there are permits.
   *
   * @throws UnsupportedOperationException if this is the shared form, on which all would lead
   */
  Leadership lead(LeaderWork work);

  /**
   * Tells whether this thread has the lock through {@link #call} or {@link #asLock()}, and has not
   * lost it.
   */
  boolean isHeldByCurrentThread();

  /**
   * Returns the hold that this thread has through {@link #call} or {@link #asLock()}, for its token
   * and its loss listeners. It is present until the thread has left the lock, even after a loss.
   * Closing it throws {@link UnsupportedOperationException}.
   */
  Optional<Hold> currentHold();
}
