package io.dmutex.comparison.faults;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Holds a lock, keeps its heap full for a lease, and then needs its client to work again. */
final class HeapFiller {
  static final Duration LEASE = Duration.ofSeconds(3);

  private static @Nullable Object ballast;

  private HeapFiller() {}

  public static void main(String[] arguments) throws InterruptedException {
    MutexClient client = MutexClient.connect(arguments[0]);
    Hold before = client.mutex("printer").acquire(Duration.ofMinutes(1));
    CountDownLatch told = new CountDownLatch(1);
    before.onLost(loss -> told.countDown());
    fillHeapFor(0); // Links the code, which would itself need memory.
    fillHeapFor(LEASE.toNanos());
    if (before.isValid()) {
      before.releaseAsync();
    } else {
      told.await();
    }
    while (!keepsALock(client)) {
      Thread.sleep(LEASE.toMillis() / 10);
    }
    System.out.println("recovered");
    client.close();
    System.out.println("closed");
  }

  private static void fillHeapFor(long nanos) {
    long end = System.nanoTime() + nanos;
    for (int size = 1 << 16; end - System.nanoTime() > 0; ) {
      try {
        @Nullable Object[] link = new Object[size];
        link[0] = ballast;
        ballast = link;
      } catch (OutOfMemoryError full) {
        size = size > 16 ? size / 16 : 1;
      }
    }
    ballast = null;
  }

  /** For longer than a lease, so it must have been renewed. */
  private static boolean keepsALock(MutexClient client) throws InterruptedException {
    try (Hold hold = client.mutex("printer").acquire(LEASE)) {
      Thread.sleep(LEASE.toMillis());
      return hold.isValid();
    } catch (MutexException e) {
      System.out.println(e);
      return false;
    }
  }
}
