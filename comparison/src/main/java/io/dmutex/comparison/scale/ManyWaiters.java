package io.dmutex.comparison.scale;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Many waiters queue on one name behind a holder, and then each takes the lock and frees it. */
record ManyWaiters(Subject subject, int size) implements ScaleTask {
  private static final long POLL_MILLIS = 20;

  /** A client sends only the head of a deep queue to the backend, so only that can be counted. */
  private static final int SENT = 1024;

  @Override
  public Scale run(MutexClient client) throws Exception {
    String name = Names.unique();
    Mutex mutex = client.mutex(name);
    Hold first = mutex.acquire(Flood.PATIENCE);
    AtomicInteger served = new AtomicInteger();
    AtomicLong outOfOrder = new AtomicLong();
    List<CompletableFuture<Void>> waiters = new ArrayList<>();
    Gauge gauge = new Gauge();
    gauge.time(
        () -> {
          for (int i = 0; i < size; i++) {
            int place = i;
            waiters.add(
                mutex
                    .acquireAsync(Flood.PATIENCE)
                    .thenCompose(
                        hold -> {
                          if (served.getAndIncrement() != place) {
                            outOfOrder.incrementAndGet();
                          }
                          return hold.releaseAsync();
                        }));
          }
          while (client.admin().inspect(name).map(MutexInfo::waiters).orElse(0)
                  < Math.min(size, SENT)
              && waiters.stream().noneMatch(CompletableFuture::isDone)) {
            Thread.sleep(POLL_MILLIS);
          }
        });
    gauge.weigh();
    gauge.time(
        () -> {
          first.close();
          waiters.forEach(CompletableFuture::join);
        });
    return gauge.result(subject, Scale.Strain.WAITERS, size, outOfOrder.get(), null);
  }
}
