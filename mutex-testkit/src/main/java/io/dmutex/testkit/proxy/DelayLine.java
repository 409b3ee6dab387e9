package io.dmutex.testkit.proxy;

import io.dmutex.testkit.internal.Threads;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Passes one direction's bytes on in order, each burst at its time and none during a stall. A burst
 * that need not wait goes out on the caller's thread, so a healthy proxy adds no hand-off.
 */
final class DelayLine {
  /** Past this the reader stops reading, and the sender feels it as it would a full network. */
  private static final int MAX_QUEUED_BYTES = 4 << 20;

  /** A timed wait overshoots by about this much, which would spoil a delay of 0.5 ms. */
  private static final long SPIN_NANOS = 80_000;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost time.
  private record Burst(byte[] bytes, long readAtNanos, long dueAtNanos) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Queue<Burst> queue = new ArrayDeque<>();
  private final BooleanSupplier stalled;
  private final LongSupplier delay;
  private final Consumer<byte[]> sink;
  private long queuedBytes;
  private long flushedAtNanos = System.nanoTime();
  private boolean draining;
  private boolean closed;

  DelayLine(BooleanSupplier stalled, LongSupplier delay, Consumer<byte[]> sink) {
    this.stalled = stalled;
    this.delay = delay;
    this.sink = sink;
  }

  /** Takes the next burst. Only one thread calls this. */
  void send(byte[] bytes) throws InterruptedException {
    // The time first, so that a burst which still gets the old delay counts as before the flush.
    long now = System.nanoTime();
    long delayNanos = delay.getAsLong();
    lock.lock();
    try {
      if (delayNanos > 0 || stalled.getAsBoolean() || !queue.isEmpty()) {
        enqueue(new Burst(bytes, now, now + delayNanos));
        return;
      }
    } finally {
      lock.unlock();
    }
    sink.accept(bytes);
  }

  /** Looks again at whether the line is stalled; with {@code flush}, what is queued is due now. */
  void wake(boolean flush) {
    update(
        () -> {
          if (flush) {
            flushedAtNanos = System.nanoTime();
          }
        });
  }

  void close() {
    update(() -> closed = true);
  }

  private void enqueue(Burst burst) throws InterruptedException {
    while (queuedBytes > MAX_QUEUED_BYTES && !closed) {
      changed.await();
    }
    if (closed) {
      return;
    }
    queue.add(burst);
    queuedBytes += burst.bytes().length;
    changed.signalAll();
    if (!draining) {
      draining = true;
      Threads.start("proxy-delay", this::drain);
    }
  }

  private void drain() {
    try {
      while (deliverNext()) {
        // Only now, so that a later burst sees a busy line and cannot overtake.
        update(() -> queuedBytes -= queue.remove().bytes().length);
      }
    } catch (InterruptedException e) {
      close();
    }
  }

  private boolean deliverNext() throws InterruptedException {
    Burst head;
    long dueAtNanos;
    lock.lock();
    try {
      while (true) {
        if (closed) {
          return false;
        }
        head = queue.peek();
        if (head == null || stalled.getAsBoolean()) {
          changed.await();
          continue;
        }
        dueAtNanos = flushedAtNanos - head.readAtNanos() > 0 ? flushedAtNanos : head.dueAtNanos();
        long sleepNanos = dueAtNanos - System.nanoTime() - SPIN_NANOS;
        if (sleepNanos <= 0) {
          break;
        }
        changed.awaitNanos(sleepNanos);
      }
    } finally {
      lock.unlock();
    }
    while (dueAtNanos - System.nanoTime() > 0) {
      Thread.onSpinWait();
    }
    sink.accept(head.bytes());
    return true;
  }

  private void update(Runnable change) {
    lock.lock();
    try {
      change.run();
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
