package io.dmutex.internal.lease.sim;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Finding;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The lease driver as a backend without an admin side. */
record SimulatedBackend(LeaseDriver driver) implements Backend {
  @Override
  public Timing timing() {
    return driver.intervals().timing();
  }

  @Override
  public String describe() {
    return "the simulated store";
  }

  @Override
  public boolean passesLocally() {
    return true;
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    return driver.request(request, listener);
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
