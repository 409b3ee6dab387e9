package io.dmutex;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One grant of a lock. The client renews it until it is closed. It belongs to no thread: any thread
 * may use or close it.
 *
 * <p>A hold that is cut off turns invalid before anyone else is granted the lock. A process can
 * still be paused between checking and writing, so pass the {@linkplain #fencingToken() fencing
 * token} to the resource and let it refuse older ones.
 *
 * <p>Do not implement this interface: it may gain methods.
 */
public interface Hold extends AutoCloseable {
  /** Returns this grant's unique id, as {@link MutexInfo#holdId()} shows it. */
  String id();

  /**
   * Returns a positive number larger than that of every earlier grant of this name that it
   * excludes.
   *
   * @throws IllegalStateException if the hold covers several names, which have a token each
   */
  long fencingToken();

  /**
   * Returns the fencing token for one of the hold's names.
   *
   * @throws IllegalArgumentException if the hold does not cover the name
   */
  long fencingToken(String name);

  /** Tells, without I/O, whether the lock is still held. Once false, it is false for ever. */
  boolean isValid();

  /** Returns how long the hold stays valid if no renewal succeeds; zero if it is invalid. */
  Duration remainingValidity();

  /**
   * Returns only if the hold is valid.
   *
   * @throws MutexLostException if it was lost or has been released
   */
  void ensureValid();

  /**
   * Calls the listener once if the hold is lost: on a callback thread, or here and now if it is
   * lost already. An ordinary release does not call it.
   */
  void onLost(Consumer<? super MutexLostException> listener);

  /** Like {@link #close()}, without blocking: the future fails where {@code close} would throw. */
  CompletableFuture<Void> releaseAsync();

  /**
   * Turns the hold invalid, releases the lock and waits up to the client's {@code timeout} for the
   * backend, also on an interrupted thread. A release that fails is retried in the background and
   * is no error. It does not wait for a {@linkplain MutexOptions#withMinHold minimum hold}, nor for
   * the backend if the lock passes straight to another waiter of this client.
   *
   * @throws MutexLostException from the first call only, if the hold had already been lost
   */
  @Override
  void close();
}
