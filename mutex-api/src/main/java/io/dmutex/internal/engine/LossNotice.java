package io.dmutex.internal.engine;

import io.dmutex.MutexLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether and why a hold was lost, and who must be told. */
final class LossNotice {
  private static final Logger LOG = LoggerFactory.getLogger(LossNotice.class);

  private final Executor alarms;
  private final LockSpec lock;
  private final List<Consumer<? super MutexLostException>> listeners = new ArrayList<>(0);
  private final @Nullable Interrupter interrupter;
  private @Nullable String reason;

  LossNotice(Executor alarms, LockSpec lock, @Nullable Thread toInterrupt) {
    this.alarms = alarms;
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

  /** Tells everyone of the recorded loss, side by side; completes when all have been told. */
  CompletableFuture<Void> deliver() {
    // With a reason recorded, the list no longer changes.
    List<CompletableFuture<Void>> told = new ArrayList<>();
    if (interrupter != null) {
      told.add(CompletableFuture.runAsync(interrupter::interrupt, alarms));
    }
    for (Consumer<? super MutexLostException> listener : listeners) {
      told.add(CompletableFuture.runAsync(() -> tell(listener), alarms));
    }
    alarms.execute(() -> LOG.warn("{}", message()));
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
    } catch (RuntimeException | Error e) {
      LOG.warn("A loss listener of {} failed", lock, e);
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
