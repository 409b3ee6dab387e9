package io.dmutex.comparison.scale;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Threads loop on a short wait for one name: first ten, and then many. */
record ManyThreads(Subject subject, int size) implements ScaleTask {
  private static final int FEW = 10;
  private static final Duration SHORT_WAIT = Duration.ofMillis(20);
  private static final Duration ROUND = Duration.ofSeconds(5);

  @Override
  public Scale run(MutexClient client) throws Exception {
    Mutex mutex = client.mutex(Names.unique());
    AtomicLong unavailable = new AtomicLong();
    long few = grants(mutex, FEW, unavailable);
    AtomicLong many = new AtomicLong();
    Gauge gauge = new Gauge();
    gauge.time(() -> many.set(grants(mutex, size, unavailable)));
    return gauge
        .result(subject, Scale.Strain.THREADS, size, unavailable.get(), null)
        .withFigure((double) many.get() / Math.max(1, few));
  }

  private static long grants(Mutex mutex, int threads, AtomicLong unavailable) throws Exception {
    long end = System.nanoTime() + ROUND.toNanos();
    Callable<Long> loop =
        () -> {
          long granted = 0;
          while (end - System.nanoTime() > 0) {
            try {
              Optional<Hold> hold = mutex.tryAcquire(SHORT_WAIT);
              hold.ifPresent(Hold::close);
              granted += hold.isPresent() ? 1 : 0;
            } catch (MutexUnavailableException e) {
              unavailable.incrementAndGet();
            }
          }
          return granted;
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      long total = 0;
      for (Future<Long> thread : pool.invokeAll(Collections.nCopies(threads, loop))) {
        total += thread.get();
      }
      return total;
    } finally {
      pool.shutdown();
    }
  }
}
