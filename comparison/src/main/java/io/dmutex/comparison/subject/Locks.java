package io.dmutex.comparison.subject;

/** One client of a lock library, as one process of an application would have. */
public interface Locks extends AutoCloseable {
  /** One name's lock. */
  @FunctionalInterface
  interface Named {
    /** Waits for as long as it takes, or until the thread is interrupted. */
    Held acquire() throws InterruptedException;
  }

  /** A lock that the thread holds. */
  @FunctionalInterface
  interface Held {
    /** Frees the lock. Only the thread that acquired it may call this. */
    void release();

    /** Runs the action when the library says that the lock is in doubt. Some never say so. */
    default void onLoss(Runnable action) {}
  }

  /** Returns the lock of that name, without I/O. */
  Named named(String name);

  /** Returns the read side of the library's read-write lock, if {@link Subject#hasReaders}. */
  default Named reader(String name) {
    throw new UnsupportedOperationException("It has no read-write lock");
  }

  /** Returns the write side. */
  default Named writer(String name) {
    return named(name);
  }

  /**
   * Sets up the library's semaphore, if {@link Subject#hasPermits}, and returns one permit of it.
   */
  default Named permit(String name, int permits) {
    throw new UnsupportedOperationException("It has no semaphore");
  }

  /** Waits until the client is connected and its backend grants. */
  default void awaitReady() throws InterruptedException {
    named(Names.unique()).acquire().release();
  }

  /** Tells whether this client is the member that leads its group, and so asks nobody. */
  default boolean leads() {
    return false;
  }

  @Override
  void close();
}
