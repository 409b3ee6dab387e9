package io.dmutex.internal.memory;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.SystemScheduler;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One client's link to the {@link MemoryLocks}, which live while any client of its name is open.
 */
final class MemoryBackend implements Backend {
  private static final Map<String, Shared> SHARED_BY_NAME = new HashMap<>();

  /** The highest floor that any client has had. It outlives the table, as tokens must. */
  private static final Map<String, Long> FLOOR_BY_NAME = new ConcurrentHashMap<>();

  private final String name;
  private final Timing timing;
  private final Shared shared;

  MemoryBackend(String name, ClientSettings settings) {
    long tokenFloor = settings.tokenFloor();
    this.name = name;
    this.timing = settings.timing();
    if (tokenFloor > 0) {
      FLOOR_BY_NAME.merge(name, tokenFloor, Math::max);
    }
    synchronized (SHARED_BY_NAME) {
      shared = SHARED_BY_NAME.computeIfAbsent(name, Shared::new);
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
  public Attempt request(LockRequest request, LockListener listener) {
    MemoryLock.Entry entry = new MemoryLock.Entry(request, listener);
    shared.scheduler.execute(() -> shared.table.request(entry));
    return new Attempt() {
      @Override
      public CompletableFuture<Ending> end() {
        return supplyAsync(() -> shared.table.end(entry), shared.scheduler);
      }

      @Override
      public CompletableFuture<Ending> endKeepingMinHold() {
        return supplyAsync(() -> shared.table.endKeepingMinHold(entry), shared.scheduler);
      }
    };
  }

  @Override
  public BackendAdmin admin() {
    return new MemoryAdmin(shared.table, shared.scheduler);
  }

  @Override
  public void close() {
    synchronized (SHARED_BY_NAME) {
      if (--shared.clients > 0) {
        return;
      }
      SHARED_BY_NAME.remove(name);
    }
    shared.scheduler.stop();
    shared.threads.awaitEnd(timing.timeout());
  }

  private static final class Shared {
    final DaemonThreads threads = new DaemonThreads();
    final SystemScheduler scheduler = new SystemScheduler(threads, "memory");
    final MemoryLocks table;
    int clients;

    Shared(String name) {
      table = new MemoryLocks(scheduler, () -> FLOOR_BY_NAME.getOrDefault(name, 0L));
    }
  }
}
