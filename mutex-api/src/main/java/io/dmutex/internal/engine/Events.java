package io.dmutex.internal.engine;

import io.dmutex.MutexEvent;
import io.dmutex.MutexListener;
import io.dmutex.internal.concurrent.Failures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers events to a client's listeners, in order. Publishing takes no lock, so it can be done
 * under the monitor that decides the order.
 *
 * <p>While the listeners are far behind, new acquisitions go unreported from start to end. So a
 * listener that hears of a grant also hears of its end, and a count of holds stays right.
 */
final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);
  private static final int MAX_BACKLOG = 100_000;

  /** Publishes the events of one acquisition. */
  interface Publisher {
    /** For an acquisition that nobody hears of. */
    Publisher NONE = (type, since) -> {};

    /** Reports that something has happened, after a wait or a hold that began at that time. */
    void publish(MutexEvent.Type type, long since);
  }

  private final EngineThreads threads;
  private final List<MutexListener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicInteger backlog = new AtomicInteger();

  /** Set with the first listener, so that a client without one has no such thread. */
  private volatile Executor thread = task -> {};

  Events(EngineThreads threads) {
    this.threads = threads;
  }

  void add(MutexListener listener) {
    thread = threads.events();
    listeners.add(listener);
  }

  void remove(MutexListener listener) {
    listeners.remove(listener);
  }

  Publisher publisherFor(LockSpec lock) {
    if (backlog.get() < MAX_BACKLOG) {
      return (type, since) -> publish(type, lock, since);
    }
    if (warned.compareAndSet(false, true)) {
      LOG.warn("A MutexListener is {} events behind; new acquisitions go unreported", MAX_BACKLOG);
    }
    return Publisher.NONE;
  }

  private void publish(MutexEvent.Type type, LockSpec lock, long since) {
    if (listeners.isEmpty()) {
      return;
    }
    Duration elapsed = Duration.ofNanos(threads.timer().now() - since);
    MutexEvent event = new MutexEvent(type, lock.names(), lock.options().label(), elapsed);
    List<MutexListener> audience = List.copyOf(listeners);
    backlog.incrementAndGet();
    thread.execute(() -> deliver(audience, event));
  }

  private void deliver(List<MutexListener> audience, MutexEvent event) {
    backlog.decrementAndGet();
    for (MutexListener listener : audience) {
      try {
        listener.onEvent(event);
      } catch (Throwable e) {
        Failures.warn(LOG, "A MutexListener failed on {}", event, e);
      }
    }
  }
}
