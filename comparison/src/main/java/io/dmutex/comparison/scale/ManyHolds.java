package io.dmutex.comparison.scale;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/**
 * One client keeps many locks for three leases.
 *
 * @param pastTheLimit whether to go on, before the three leases, until an attempt is refused
 */
record ManyHolds(Subject subject, int size, Duration lease, boolean pastTheLimit)
    implements ScaleTask {
  private static final int LEASES = 3;

  @Override
  public Scale run(MutexClient client) throws Exception {
    // Short names, as ZooKeeper's limit is on the length of a session's paths.
    IntFunction<Mutex> lock = i -> client.mutex("held-" + i);
    List<Hold> holds = Collections.synchronizedList(new ArrayList<>());
    Gauge gauge = new Gauge();
    gauge.time(
        () ->
            Flood.run(
                size, i -> lock.apply(i).acquireAsync(Flood.PATIENCE).thenAccept(holds::add)));
    gauge.weigh();
    Scale.Refusal refusal = pastTheLimit ? overfill(lock, holds) : null;
    Thread.sleep(lease.multipliedBy(LEASES).toMillis());
    AtomicLong lost = new AtomicLong();
    gauge.time(() -> Flood.run(holds.size(), i -> release(holds.get(i), lost)));
    return gauge.result(subject, Scale.Strain.HOLDS, size, lost.get(), refusal);
  }

  /** The release asks the backend, so it also finds a loss that the client had not noticed. */
  private static CompletableFuture<?> release(Hold hold, AtomicLong lost) {
    boolean valid = hold.isValid();
    return hold.releaseAsync()
        .handle((done, failure) -> valid && failure == null ? 0 : lost.incrementAndGet());
  }

  private Scale.Refusal overfill(IntFunction<Mutex> lock, List<Hold> holds)
      throws InterruptedException {
    for (int i = size; i < 2 * size; i++) {
      long askedAt = System.nanoTime();
      try {
        holds.add(lock.apply(i).acquire(lease));
      } catch (MutexUnavailableException refused) {
        double millis = (double) (System.nanoTime() - askedAt) / 1e6;
        return new Scale.Refusal(i + 1, millis, String.valueOf(refused.getMessage()));
      }
    }
    throw new IllegalStateException("no attempt past the limit was refused");
  }
}
