package io.dmutex.internal.memory;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Answers the operator's queries, as tasks of the table's scheduler. */
record MemoryAdmin(MemoryLocks table, Executor scheduler) implements BackendAdmin {
  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String lock) {
    return supplyAsync(() -> table.holders(lock).findFirst(), scheduler);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String lock) {
    return supplyAsync(() -> table.holders(lock).toList(), scheduler);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return supplyAsync(() -> table.list(prefix, limit), scheduler);
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String lock, int limit) {
    return supplyAsync(() -> table.waiters(lock, limit), scheduler);
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String lock, String holdId) {
    return supplyAsync(() -> table.breakHold(lock, holdId), scheduler);
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return CompletableFuture.completedFuture(List.of());
  }
}
