package io.dmutex.comparison.scale;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.comparison.subject.Names;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Starts many asynchronous calls, with a bounded number under way. */
final class Flood {
  static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int WIDTH = 256;

  private Flood() {}

  /** Makes the calls numbered from zero, and throws if any fails. */
  static void run(int count, IntFunction<CompletableFuture<?>> call) throws InterruptedException {
    Semaphore room = new Semaphore(WIDTH);
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    for (int i = 0; i < count && failure.get() == null; i++) {
      room.acquire();
      call.apply(i)
          .whenComplete(
              (value, thrown) -> {
                failure.compareAndSet(null, thrown);
                room.release();
              });
    }
    room.acquire(WIDTH);
    if (failure.get() != null) {
      throw new IllegalStateException("a call failed: " + failure.get(), failure.get());
    }
  }

  /** Takes and frees so many different locks. */
  static void useNames(MutexClient client, int count) throws InterruptedException {
    String prefix = Names.unique() + "-";
    run(
        count,
        i -> client.mutex(prefix + i).acquireAsync(PATIENCE).thenCompose(Hold::releaseAsync));
  }
}
