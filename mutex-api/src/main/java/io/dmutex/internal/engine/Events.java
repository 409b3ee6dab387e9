package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.MutexEvent;
import io.dmutex.MutexListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers events to a client's listeners, in order, on a thread of their own. Publishing takes no
 * lock, so it can be done under the monitor that decides the order.
 */
final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);
  private static final int BACKLOG = 100_000;

  private final List<MutexListener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicInteger backlog = new AtomicInteger();
  private final ThreadPoolExecutor thread;

  Events(ThreadFactory threads) {
    thread =
        new ThreadPoolExecutor(
            1, 1, 0, SECONDS, new LinkedTransferQueue<>(), threads, (afterClose, unused) -> {});
  }

  void add(MutexListener listener) {
    thread.prestartCoreThread();
    listeners.add(listener);
  }

  void remove(MutexListener listener) {
    listeners.remove(listener);
  }

  void publish(MutexEvent.Type type, LockSpec lock, long since) {
    if (listeners.isEmpty()) {
      return;
    }
    if (backlog.get() >= BACKLOG) {
      warnOnce();
      return;
    }
    Duration elapsed = Duration.ofNanos(System.nanoTime() - since);
    MutexEvent event = new MutexEvent(type, lock.names(), lock.options().label(), elapsed);
    List<MutexListener> audience = List.copyOf(listeners);
    backlog.incrementAndGet();
    thread.execute(
        () -> {
          backlog.decrementAndGet();
          audience.forEach(listener -> deliver(listener, event));
        });
  }

  void stop() {
    thread.shutdown();
  }

  private static void deliver(MutexListener listener, MutexEvent event) {
    try {
      listener.onEvent(event);
    } catch (RuntimeException | Error e) {
      LOG.warn("A MutexListener failed on {}", event, e);
    }
  }

  private void warnOnce() {
    if (!thread.isShutdown() && warned.compareAndSet(false, true)) {
      LOG.warn("A MutexListener is {} events behind; newer events are being dropped", BACKLOG);
    }
  }
}
