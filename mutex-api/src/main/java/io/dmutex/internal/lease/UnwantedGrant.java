package io.dmutex.internal.lease;

import io.dmutex.spi.Holder;
import io.dmutex.spi.LockRequest;

/**
 * Gives back a lock that was handed to an attempt that has ended. That happens when a request from
 * an abandoned connection reaches the store after the withdrawal did.
 */
final class UnwantedGrant implements Callback<Reply> {
  private final LeaseDriver driver;
  private final LeaseStore store;
  private final StoreRequest leave;
  private final long expiresAt;

  private UnwantedGrant(LeaseDriver driver, LeaseStore store, Hint hint) {
    this.driver = driver;
    this.store = store;
    LockRequest lock = new LockRequest(hint.name(), hint.id(), new Holder("", 0, ""), false, 0);
    // The hint may only be late, and its hold have been used and closed within its minimum.
    leave = new StoreRequest(Operation.RELEASE, lock, 0, StoreRequest.Priority.URGENT);
    expiresAt = driver.scheduler().now() + driver.intervals().lease();
  }

  static void giveBack(LeaseDriver driver, int store, Hint hint) {
    new UnwantedGrant(driver, driver.store(store), hint).send();
  }

  @Override
  public void answered(Reply reply) {}

  @Override
  public void failed(StoreFailure failure, boolean mayHaveRun) {
    if (failure.kind() != StoreFailure.Kind.DENIED && expiresAt - driver.scheduler().now() > 0) {
      driver.scheduler().after(driver.intervals().retryDelay(), this::send);
    }
  }

  private void send() {
    store.send(leave, this);
  }
}
