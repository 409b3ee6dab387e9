package io.dmutex.testkit.proxy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The faults in force on one proxy, which its connections consult for each burst of bytes. */
final class Conditions {
  enum Flow {
    OPEN,
    STALLED,
    CUT
  }

  private final AtomicLongArray delayNanos = new AtomicLongArray(Direction.values().length);
  private final AtomicReference<@Nullable CompletableFuture<Void>> drop = new AtomicReference<>();
  private volatile Flow flow = Flow.OPEN;

  Flow flow() {
    return flow;
  }

  void flow(Flow next) {
    flow = next;
  }

  long delayNanos(Direction direction) {
    return delayNanos.get(slot(direction));
  }

  void delayNanos(Direction direction, long nanos) {
    delayNanos.set(slot(direction), nanos);
  }

  CompletableFuture<Void> orderDrop() {
    CompletableFuture<Void> fresh = new CompletableFuture<>();
    CompletableFuture<Void> earlier = drop.compareAndExchange(null, fresh);
    return earlier == null ? fresh : earlier;
  }

  /** Returns the order to drop a reply, to one caller only. */
  @Nullable CompletableFuture<Void> takeDrop() {
    return drop.getAndSet(null);
  }

  private static int slot(Direction direction) {
    return direction == Direction.TO_SERVER ? 0 : 1;
  }
}
