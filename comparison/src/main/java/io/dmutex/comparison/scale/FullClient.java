package io.dmutex.comparison.scale;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Waiters queue behind a hold until the client refuses one, and then stay for three leases. */
record FullClient(Subject subject, Duration lease) implements ScaleTask {
  private static final int LEASES = 3;

  @Override
  public Scale run(MutexClient client) throws Exception {
    Mutex mutex = client.mutex(Names.unique());
    Hold hold = mutex.acquire(Flood.PATIENCE);
    List<CompletableFuture<Hold>> waiters = new ArrayList<>();
    List<Scale.Refusal> refusals = new ArrayList<>();
    Gauge gauge = new Gauge();
    gauge.time(() -> refusals.add(fill(mutex, waiters)));
    gauge.weigh();
    Thread.sleep(lease.multipliedBy(LEASES).toMillis());
    long dropped = waiters.stream().filter(CompletableFuture::isDone).count();
    long faults = dropped + (hold.isValid() ? 0 : 1);
    // From the last, so that none is sent to the backend in place of another.
    for (int i = waiters.size() - 1; i >= 0; i--) {
      waiters.get(i).cancel(false);
    }
    hold.releaseAsync().exceptionally(lost -> null).join();
    return gauge.result(subject, Scale.Strain.LIMIT, waiters.size(), faults, refusals.get(0));
  }

  private static Scale.Refusal fill(Mutex mutex, List<CompletableFuture<Hold>> waiters) {
    while (true) {
      long askedAt = System.nanoTime();
      Throwable refusal = join(mutex, waiters);
      if (refusal != null) {
        double millis = (double) (System.nanoTime() - askedAt) / 1e6;
        // The hold was the first attempt.
        return new Scale.Refusal(waiters.size() + 2, millis, String.valueOf(refusal.getMessage()));
      }
    }
  }

  /** Adds a waiter, or returns its refusal. */
  private static @Nullable Throwable join(Mutex mutex, List<CompletableFuture<Hold>> waiters) {
    try {
      CompletableFuture<Hold> waiter = mutex.acquireAsync(Flood.PATIENCE);
      waiter.getNow(null);
      waiters.add(waiter);
      return null;
    } catch (MutexUnavailableException e) {
      return e;
    } catch (CompletionException e) {
      return e.getCause();
    }
  }
}
