package io.dmutex.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One client's attempts on its stores: it starts them, has them renewed by one heartbeat, and
 * brings them their hints.
 */
public final class LeaseDriver {
  private static final long POLL_WITHOUT_HINTS = MILLISECONDS.toNanos(50);

  /** Makes the attempt for a request. It is called on the requesting thread. */
  @FunctionalInterface
  public interface Protocol {
    /** Returns an attempt that has not yet started. */
    LeaseAttempt newAttempt(LeaseDriver driver, LockRequest request, LockListener listener);

    /** Tells whether its attempts may pass a lock on inside the client. */
    default boolean passes() {
      return false;
    }
  }

  private record QueueProtocol(boolean replicated) implements Protocol {
    @Override
    public LeaseAttempt newAttempt(LeaseDriver driver, LockRequest request, LockListener listener) {
      return new QueueAttempt(driver, request, listener, replicated);
    }

    /** A replicated grant counts only once the store has dealt with it. */
    @Override
    public boolean passes() {
      return !replicated;
    }
  }

  private final Scheduler scheduler;
  private final Intervals intervals;
  private final List<LeaseStore> stores;
  private final Protocol protocol;
  private final AttemptTable attempts = new AttemptTable();
  private final Retries retries;
  private boolean polling;
  private final CompletableFuture<Void> passingStopped = new CompletableFuture<>();
  private volatile boolean stopsPassing;

  /** Creates a driver that has not yet connected. Only Redlock has several stores. */
  public LeaseDriver(
      Scheduler scheduler,
      Intervals intervals,
      List<? extends LeaseStore> stores,
      Protocol protocol) {
    this.scheduler = scheduler;
    this.intervals = intervals;
    this.stores = List.copyOf(stores);
    this.protocol = protocol;
    this.retries = new Retries(scheduler, intervals);
  }

  /**
   * Returns the protocol for one store with one queue for each lock.
   *
   * @param replicated whether a grant counts only once the store's replicas have it
   */
  public static Protocol queue(boolean replicated) {
    return new QueueProtocol(replicated);
  }

  /** Begins to connect. Call it on any thread. */
  public void start() {
    scheduler.execute(
        () -> {
          for (int store = 0; store < stores.size(); store++) {
            stores.get(store).start(new StoreListener(store));
          }
          scheduler.every(intervals.heartbeat(), this::heartbeat);
        });
  }

  /** Starts an attempt. Call it on any thread. */
  public Attempt request(LockRequest request, LockListener listener) {
    LeaseAttempt attempt = protocol.newAttempt(this, request, listener);
    scheduler.execute(
        () -> {
          int capacity = store(0).capacity();
          if (attempts.size() < capacity) {
            attempts.add(attempt);
            attempt.start();
          } else {
            String reason = "the client has %d holds and places, and could not renew more in time";
            listener.refused(
                new StoreFailure(StoreFailure.Kind.DENIED, reason.formatted(capacity)));
          }
        });
    return attempt;
  }

  /** Tells whether a lock may be passed on inside this client. Call it on any thread. */
  public boolean passes() {
    return protocol.passes() && !stopsPassing;
  }

  /**
   * Has every later grant go through the store. The future completes when the store has also heard
   * of all earlier ones. Call it on any thread.
   */
  public CompletableFuture<Void> stopPassing() {
    if (!stopsPassing) {
      stopsPassing = true;
      scheduler.execute(() -> attempts.whenLeft().thenRun(() -> passingStopped.complete(null)));
    }
    return passingStopped;
  }

  /** Closes the stores. Call it on any thread. */
  public CompletableFuture<Void> close() {
    return CompletableFuture.runAsync(() -> stores.forEach(LeaseStore::close), scheduler);
  }

  /** Returns where the driver and its stores run. */
  public Scheduler scheduler() {
    return scheduler;
  }

  /** Returns the times that follow from the lease. */
  public Intervals intervals() {
    return intervals;
  }

  LeaseStore store(int index) {
    return stores.get(index);
  }

  Retries retries() {
    return retries;
  }

  @Nullable LeaseAttempt find(String name, String id) {
    return attempts.find(name, id);
  }

  void beginLeaving(LeaseAttempt attempt) {
    attempts.beginLeaving(attempt);
  }

  void remove(LeaseAttempt attempt) {
    attempts.remove(attempt);
  }

  void setQueued(LeaseAttempt attempt, boolean queued) {
    attempts.setQueued(attempt, queued);
    pollWhileUnsubscribed();
  }

  void pollFirstWaiter(String name, int store) {
    attempts.firstWaiter(name).ifPresent(attempt -> attempt.poll(store));
  }

  private void heartbeat() {
    long now = scheduler.now();
    attempts.all().forEach(attempt -> attempt.heartbeat(now));
    stores.forEach(LeaseStore::heartbeat);
  }

  /** Stands in for the hints while a store has no subscription. */
  private void pollWhileUnsubscribed() {
    if (polling || !attempts.hasWaiters() || stores.stream().allMatch(LeaseStore::isSubscribed)) {
      return;
    }
    polling = true;
    scheduler.after(
        POLL_WITHOUT_HINTS,
        () -> {
          polling = false;
          for (int store = 0; store < stores.size(); store++) {
            if (!stores.get(store).isSubscribed()) {
              poll(attempts.firstWaiters(), store);
            }
          }
          pollWhileUnsubscribed();
        });
  }

  private static void poll(List<LeaseAttempt> attempts, int store) {
    attempts.forEach(attempt -> attempt.poll(store));
  }

  private final class StoreListener implements LeaseStore.Listener {
    private final int store;

    StoreListener(int store) {
      this.store = store;
    }

    @Override
    public void hinted(Hint hint) {
      LeaseAttempt attempt = attempts.find(hint.name(), hint.id());
      if (attempt != null) {
        attempt.hinted(store, hint);
      } else if (hint.token() != 0) {
        giveBack(hint);
      }
    }

    /** Overtaking a holder's own release would make that report a loss. */
    private void giveBack(Hint hint) {
      LeaseAttempt leaving = attempts.findLeaving(hint.name(), hint.id());
      if (leaving == null) {
        UnwantedGrant.giveBack(LeaseDriver.this, store, hint);
      } else {
        leaving.ending().thenRun(() -> UnwantedGrant.giveBack(LeaseDriver.this, store, hint));
      }
    }

    @Override
    public void subscriptionChanged() {
      if (stores.get(store).isSubscribed()) {
        // A grant or a break may have been announced meanwhile.
        poll(attempts.all(), store);
      } else {
        pollWhileUnsubscribed();
      }
    }

    /** Finding that out can take a heartbeat, so holders cannot wait for another. */
    @Override
    public void mayHaveForgotten() {
      poll(attempts.all(), store);
    }

    @Override
    public boolean hasAttempts() {
      return attempts.size() > 0;
    }
  }
}
