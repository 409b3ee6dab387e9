package io.dmutex.internal.engine;

import io.dmutex.MutexUnavailableException;
import io.dmutex.spi.Backend;
import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Timing;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What all of one client's locks share: the backend, the threads, and the open claims that shutdown
 * must end.
 *
 * <p>While it holds a monitor, no engine class calls the backend or a user, or waits for a lock
 * such as the timer's. Before Java 24, virtual threads that did so could pin every carrier and
 * deadlock.
 */
final class Engine {
  final Backend backend;
  final Timing timing;
  final long timeoutNanos;

  /** A hold with more validity than this will be seen by the next sweep, and needs no timer. */
  final long horizonNanos;

  final Timer timer;
  final Events events;
  final ThreadOwners owners = new ThreadOwners();

  /** Completes users' futures. */
  final CallbackPool callbacks;

  /** Tells holders of a loss. Separate, so that the news never queues behind completions. */
  final CallbackPool alarms;

  final Drain drain;

  private final DaemonThreads threads = new DaemonThreads();
  private final Holder unlabelled = Holder.thisProcess("");
  private final UUID firstId = UUID.randomUUID();
  private final AtomicLong idsUsed = new AtomicLong();
  private final Set<Claim> claims = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final CompletableFuture<Boolean> emptied = new CompletableFuture<>();

  Engine(Backend backend) {
    this.backend = backend;
    timing = backend.timing();
    timeoutNanos = timing.timeout().toNanos();
    timer = new Timer(threads);
    drain = new Drain(claims, timer);
    events = new Events(threads.factory("events"));
    callbacks = new CallbackPool(threads.factory("callback"), timer);
    alarms = new CallbackPool(threads.factory("alarm"), timer);
    long period = timing.lease().toNanos() / 4;
    horizonNanos = period + period / 2;
    timer.every(period, this::sweep);
  }

  String newId() {
    long low = firstId.getLeastSignificantBits() + idsUsed.getAndIncrement();
    return new UUID(firstId.getMostSignificantBits(), low).toString();
  }

  Holder holder(String label) {
    return label.isEmpty() ? unlabelled : Holder.thisProcess(label);
  }

  /** Remembers a claim until it has ended. False if shutdown began and may have missed it. */
  boolean register(Claim claim) {
    claims.add(claim);
    return !closed.get() && drain.admits(claim.acquisition());
  }

  void forget(Claim claim) {
    claims.remove(claim);
    noteIfEmptied();
  }

  void requireOpen() {
    if (closed.get()) {
      throw new IllegalStateException("The lock client is closed");
    }
  }

  MutexUnavailableException unavailable(String action, String reason, @Nullable Throwable cause) {
    String why =
        cause == null ? reason : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return new MutexUnavailableException(
        "Could not %s: %s is unavailable: %s".formatted(action, backend.describe(), why), cause);
  }

  void close() {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    List<Claim> open = List.copyOf(claims);
    // Waiters go first, or a lock released below would be handed to one of them.
    open.forEach(claim -> claim.acquisition().cancel());
    long keptFor = 0;
    for (Claim claim : open) {
      keptFor = Math.max(keptFor, claim.acquisition().endHoldForShutdown());
    }
    noteIfEmptied();
    Waits.awaitUninterruptibly(emptied, keptFor + timeoutNanos);
    try {
      backend.close();
    } finally {
      claims.forEach(Claim::abandon);
      stopThreads();
    }
  }

  private void noteIfEmptied() {
    if (closed.get() && claims.isEmpty()) {
      emptied.complete(true);
    }
  }

  private void sweep() {
    claims.forEach(claim -> claim.acquisition().watchHoldOf(claim));
    owners.releaseForEndedThreads();
  }

  private void stopThreads() {
    alarms.stop(timeoutNanos);
    callbacks.stop(timeoutNanos);
    events.stop();
    timer.stop();
    threads.awaitEnd(Timing.DEFAULT.timeout());
  }
}
