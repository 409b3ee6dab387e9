package io.dmutex;

import io.dmutex.internal.MutexClients;
import java.util.Collection;

/**
 * A connection to one lock backend. It is thread-safe and meant to be shared: create one for the
 * application and close it at shutdown.
 *
 * <pre>{@code
 * try (MutexClient client = MutexClient.connect("redis://localhost:6379")) {
 *   try (Hold hold = client.mutex("printer-1").acquire(Duration.ofSeconds(5))) {
 *     printer.print(document, hold.fencingToken());
 *   }
 * }
 * }</pre>
 *
 * <p>A lock name is any well-formed Unicode string of 1 to 512 UTF-8 bytes, compared exactly.
 *
 * <p>Do not implement this interface: it may gain methods.
 */
public interface MutexClient extends AutoCloseable {
  /**
   * Creates a client for the backend that the URI's scheme names. It returns without waiting for
   * the backend, so services may start in any order.
   *
   * @throws IllegalArgumentException if the URI or one of its options is bad, or the scheme's
   *     module is not on the class path
   */
  static MutexClient connect(String uri) {
    return MutexClients.connect(uri);
  }

  /**
   * Returns the lock with this name. The result is a cheap value; no I/O happens.
   *
   * @throws IllegalArgumentException if the name is bad
   */
  Mutex mutex(String name);

  /** Like {@link #mutex(String)}, with options for the holds taken through the result. */
  Mutex mutex(String name, MutexOptions options);

  /**
   * Returns a lock that up to so many may hold at once. The count is stored nowhere: each request
   * brings its own, and while callers disagree the smaller holds. A permit's token follows the
   * order of the queue, but cannot fence one permit's holder from another's.
   *
   * @throws IllegalArgumentException if the name is bad, or the count is not from 1 to 10,000
   * @throws UnsupportedOperationException on Redlock, for a count above 1
   */
  Mutex semaphore(String name, int permits);

  /** Like {@link #semaphore(String, int)}, with options for the holds taken through the result. */
  Mutex semaphore(String name, int permits, MutexOptions options);

  /**
   * Returns a lock that takes all of the names or none, within one deadline. Duplicates are dropped
   * and the rest are taken in UTF-8 byte order, so two such locks cannot deadlock. Losing one name
   * loses the hold.
   *
   * @throws IllegalArgumentException if there is no name or more than 1,000, or a name is bad
   */
  Mutex allOf(Collection<String> names);

  /** Like {@link #allOf(Collection)}, with options for the holds taken through the result. */
  Mutex allOf(Collection<String> names, MutexOptions options);

  /** Returns the view of who holds what, across all clients of the backend. */
  MutexAdmin admin();

  /** Reports this client's waits, grants, releases and losses to the listener from now on. */
  void addListener(MutexListener listener);

  /** Stops reporting to a listener. One that was never added is ignored. */
  void removeListener(MutexListener listener);

  /**
   * Ends each {@link Leadership}, giving its work up to a lease to return. Then fails every waiter
   * with {@link IllegalStateException}, reports every open hold as lost, releases the locks and
   * stops the client's threads. It waits up to {@code timeout} for the backend, and not for minimum
   * holds, which the backend keeps. Afterwards the client and its locks throw {@link
   * IllegalStateException}. Closing again does nothing.
   */
  @Override
  void close();
}
