package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Limits;
import io.dmutex.spi.RestartWaitException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * The part of a check that is the same for every backend: it takes a lock that nobody else can
 * want, queues behind it, and hands it over. That needs every permission that real locks need.
 */
final class TrialLock {
  private static final String TOPIC = "trial lock";

  private TrialLock() {}

  /** Blocks for up to the client's time-out, twice if a backend stops answering half-way. */
  static Finding run(Engine engine) {
    String name = "dmutex-check-" + UUID.randomUUID();
    MutexOptions options = MutexOptions.defaults().withLabel("check");
    EngineMutex mutex =
        new EngineMutex(
            engine,
            new LockSpec(List.of(name), Limits.EXCLUSIVE, options, /* isObserved= */ false));
    long deadline = engine.now() + engine.timeoutNanos;
    try {
      EngineHold first = mutex.tryOnce();
      return first == null
          ? Finding.failure(TOPIC, "a name that nobody can have was busy")
          : handOver(mutex, first);
    } catch (MutexException e) {
      if (e.getCause() instanceof RestartWaitException wait) {
        return Finding.warning("restart wait", wait.getMessage());
      }
      if (e instanceof MutexUnavailableException && engine.now() - deadline >= 0) {
        throw e; // The backend has not refused, but said nothing.
      }
      return Finding.failure(TOPIC, String.valueOf(e.getMessage()));
    }
  }

  private static Finding handOver(EngineMutex mutex, EngineHold first) {
    EngineAdmin admin = new EngineAdmin(mutex.engine());
    String name = mutex.lock().onlyName();
    CompletableFuture<Hold> second = mutex.queueAsync(mutex.engine().backend.timing().timeout());
    try {
      try (first) {
        admin.inspect(name);
      }
      // A release that is refused is no error to its caller, so only a second look shows it.
      if (admin.inspect(name).filter(info -> info.holdId().equals(first.id())).isPresent()) {
        return Finding.failure(TOPIC, "it was taken, but could not be released");
      }
      Waits.awaitUninterruptibly(second, Waits.FOR_EVER);
      second.join().close();
      return Finding.ok(TOPIC, "taken, handed over and released");
    } catch (CompletionException e) {
      return Finding.failure(
          TOPIC, String.valueOf(Objects.requireNonNull(e.getCause()).getMessage()));
    } finally {
      second.cancel(false);
      second.thenAccept(Hold::releaseAsync);
    }
  }
}
