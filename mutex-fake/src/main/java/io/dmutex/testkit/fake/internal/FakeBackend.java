package io.dmutex.testkit.fake.internal;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Finding;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One client's link to a {@link FakeServer}. */
record FakeBackend(FakeServer server, Timing timing) implements Backend {
  @Override
  public String describe() {
    return "the fake backend";
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    return server.request(request, listener);
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return server.ask(locks -> locks.inspect(name));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return server.ask(locks -> locks.holders(name));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return server.ask(locks -> locks.list(prefix, limit, onProgress));
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return server.ask(locks -> locks.waiters(name, limit));
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return server.ask(locks -> locks.breakHold(name, holdId));
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return server.ask(Backend::check);
  }

  @Override
  public void close() {}
}
