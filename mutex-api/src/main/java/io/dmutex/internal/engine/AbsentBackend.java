package io.dmutex.internal.engine;

import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Stands in while {@link Recovery} replaces a backend. To callers it is an outage. */
record AbsentBackend(Timing timing, String describe) implements Backend, BackendAdmin {
  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    listener.unreachable(outage());
    return () -> CompletableFuture.completedFuture(Attempt.Ending.ENDED);
  }

  @Override
  public BackendAdmin admin() {
    return this;
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return CompletableFuture.failedFuture(outage());
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return CompletableFuture.failedFuture(outage());
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return CompletableFuture.failedFuture(outage());
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return CompletableFuture.failedFuture(outage());
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return CompletableFuture.failedFuture(outage());
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return CompletableFuture.failedFuture(outage());
  }

  @Override
  public void close() {}

  private static MutexUnavailableException outage() {
    return new MutexUnavailableException("the client is starting afresh after memory ran out");
  }
}
