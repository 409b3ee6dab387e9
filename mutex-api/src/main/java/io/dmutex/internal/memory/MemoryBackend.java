package io.dmutex.internal.memory;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.SerialExecutor;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Timing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/** One client's door to a {@link LockTable}, which lives while any client of its name is open. */
final class MemoryBackend implements Backend {
  private static final Map<String, Shared> SHARED_BY_NAME = new HashMap<>();

  private final String name;
  private final Timing timing;
  private final Shared shared;

  MemoryBackend(String name, Timing timing) {
    this.name = name;
    this.timing = timing;
    synchronized (SHARED_BY_NAME) {
      shared = SHARED_BY_NAME.computeIfAbsent(name, unused -> new Shared());
      shared.clients++;
    }
  }

  @Override
  public Timing timing() {
    return timing;
  }

  @Override
  public String describe() {
    return "memory://" + name;
  }

  @Override
  public Ticket request(Attempt attempt) {
    shared.serial.execute(() -> shared.table.request(attempt));
    return () -> supplyAsync(() -> shared.table.end(attempt), shared.serial);
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String lock) {
    return supplyAsync(() -> shared.table.inspect(lock), shared.serial);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return supplyAsync(() -> shared.table.list(prefix, limit), shared.serial);
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String lock, String holdId) {
    return supplyAsync(() -> shared.table.breakHold(lock, holdId), shared.serial);
  }

  @Override
  public void close() {
    synchronized (SHARED_BY_NAME) {
      if (--shared.clients > 0) {
        return;
      }
      SHARED_BY_NAME.remove(name);
    }
    shared.relief.shutdown();
    shared.threads.awaitEnd(timing.timeout());
  }

  private static final class Shared {
    final DaemonThreads threads = new DaemonThreads();
    final ExecutorService relief = threads.scheduler("memory");
    final Executor serial = new SerialExecutor(relief);
    final LockTable table = new LockTable();
    int clients;
  }
}
