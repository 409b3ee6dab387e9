package io.dmutex.testkit.fake.internal;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Puts the operator's queries to a {@link FakeServer}, which fails them while it is down. */
record FakeAdmin(FakeServer server) implements BackendAdmin {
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
    return server.ask(BackendAdmin::check);
  }
}
