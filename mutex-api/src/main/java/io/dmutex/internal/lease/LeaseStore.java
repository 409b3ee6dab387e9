package io.dmutex.internal.lease;

/**
 * One copy of the locks, such as a Redis primary with its replicas. It keeps each lock's holder and
 * queue, and forgets whatever is not renewed within its lease.
 *
 * <p>Its methods are called on the driver's scheduler, and it calls back there, never from within
 * {@link #send}. None may block, so a store on a blocking library needs threads of its own. {@link
 * Operation} says what it must do.
 */
public interface LeaseStore {
  /** Hears what a store finds out by itself. */
  interface Listener {
    /** Passes on a message for one attempt. Hints may be lost; only speed depends on them. */
    void hinted(Hint hint);

    /** Reports that hints have begun, or ceased, to arrive. */
    void subscriptionChanged();

    /** Reports a failover or a restart wait, after which any hold or place may be gone. */
    void mayHaveForgotten();

    /** Tells whether the client holds or waits for any lock. */
    boolean hasAttempts();
  }

  /** Begins to connect. */
  void start(Listener listener);

  /**
   * Runs a request once. Requests that are sent in one task may travel together. Unless it is
   * cancelled, each ends in one answer or one failure, within a bounded time.
   */
  Pending send(StoreRequest request, Callback<Reply> callback);

  /** Returns how many holds and places of one client it can renew in time. More are refused. */
  default int capacity() {
    return Integer.MAX_VALUE;
  }

  /** Tells whether hints are believed to arrive. */
  boolean isSubscribed();

  /** Tells whether the subscription began after that time, and so may have missed a hint. */
  boolean subscribedAfter(long time);

  /** Lets the store check its connections, with each of the driver's heartbeats. */
  void heartbeat();

  /** Closes every connection. Later requests are dropped. */
  void close();
}
