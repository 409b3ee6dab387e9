package io.dmutex.internal.engine;

import io.dmutex.MutexLostException;
import io.dmutex.internal.concurrent.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether and why a hold was lost, and who must be told. */
final class LossNotice {
  private static final Logger LOG = LoggerFactory.getLogger(LossNotice.class);

  private final EngineThreads threads;
  private final LossLog log;
  private final LockSpec lock;
  private final List<Consumer<? super MutexLostException>> listeners = new ArrayList<>(0);
  private final @Nullable Interrupter interrupter;
  private @Nullable String reason;

  /** The interrupt, and each listener, that has been queued. Deliveries never overlap. */
  private final List<CompletableFuture<Void>> told = new ArrayList<>(0);

  LossNotice(EngineThreads threads, LossLog log, LockSpec lock, @Nullable Thread toInterrupt) {
    this.threads = threads;
    this.log = log;
    this.lock = lock;
    this.interrupter = toInterrupt == null ? null : new Interrupter(toInterrupt);
  }

  void addListener(Consumer<? super MutexLostException> listener) {
    synchronized (this) {
      if (reason == null) {
        listeners.add(listener);
        return;
      }
    }
    tell(listener);
  }

  /** Does nothing once the hold is lost, since the listeners are then being told. */
  synchronized void removeListener(Consumer<? super MutexLostException> listener) {
    if (reason == null) {
      listeners.remove(listener);
    }
  }

  synchronized boolean hasListeners() {
    return interrupter != null || !listeners.isEmpty();
  }

  synchronized void record(String why) {
    reason = why;
  }

  synchronized boolean isLost() {
    return reason != null;
  }

  /** Returns a new exception each time, since an exception cannot suppress itself. */
  synchronized @Nullable MutexLostException exception() {
    return reason == null ? null : new MutexLostException(message());
  }

  /** Starts the threads that a loss will need. On a busy machine that can outlast the margin. */
  void prepare() {
    if (interrupter != null) {
      threads.interrupts().execute(() -> {});
    }
    if (hasListeners()) {
      threads.lossNotices().execute(() -> {});
    }
  }

  /**
   * Tells everyone of the recorded loss, side by side; completes when all have been told. If this
   * throws, another call goes on where it stopped.
   */
  CompletableFuture<Void> deliver() {
    // With a reason recorded, the list no longer changes.
    if (interrupter != null && told.isEmpty()) {
      told.add(CompletableFuture.runAsync(interrupter::interrupt, threads.interrupts()));
    }
    int queued = told.size() - (interrupter == null ? 0 : 1);
    for (Consumer<? super MutexLostException> next : listeners.subList(queued, listeners.size())) {
      told.add(CompletableFuture.runAsync(() -> tell(next), threads.lossNotices()));
    }
    log.add(message());
    return CompletableFuture.allOf(told.toArray(CompletableFuture<?>[]::new));
  }

  /** After this returns no interrupt is sent, so none can hit the thread's next job. */
  void stopInterrupting() {
    if (interrupter != null) {
      interrupter.disarm();
    }
  }

  private synchronized String message() {
    return "Lost " + lock + ": " + reason;
  }

  private void tell(Consumer<? super MutexLostException> listener) {
    try {
      listener.accept(new MutexLostException(message()));
    } catch (Throwable e) {
      Failures.warn(LOG, "A loss listener of {} failed", lock, e);
    }
  }

  /** Has a lock of its own, since an interrupt closes the thread's channel, which can block. */
  private static final class Interrupter {
    private final Lock guard = new ReentrantLock();
    private @Nullable Thread thread;

    Interrupter(Thread thread) {
      this.thread = thread;
    }

    void interrupt() {
      guard.lock();
      try {
        if (thread != null) {
          thread.interrupt();
        }
      } finally {
        guard.unlock();
      }
    }

    void disarm() {
      guard.lock();
      try {
        thread = null;
      } finally {
        guard.unlock();
      }
    }
  }
}
