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
