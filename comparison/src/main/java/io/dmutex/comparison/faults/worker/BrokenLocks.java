package io.dmutex.comparison.faults.worker;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A real client's locks with one {@link Defect}. */
final class BrokenLocks implements Locks {
  private final MutexClient client;
  private final Defect defect;
  private final Duration lease;
  private final BooleanSupplier armed;
  private final AtomicLong grants = new AtomicLong();
  private volatile boolean gaveUp;

  /** A defect that stops all work waits until it is armed, so that the run can begin. */
  BrokenLocks(MutexClient client, Defect defect, Duration lease, BooleanSupplier armed) {
    this.armed = armed;
    this.client = client;
    this.defect = defect;
    this.lease = lease;
  }

  @Override
  public Optional<Hold> tryAcquire(String name, Duration maxWait) throws InterruptedException {
    return ask(name, maxWait).map(BrokenHold::new);
  }

  private Optional<Hold> ask(String name, Duration maxWait) throws InterruptedException {
    if (gaveUp) {
      throw new MutexUnavailableException("The connection was lost");
    }
    return switch (defect) {
      case WAITS_FOR_EVER -> Optional.of(client.mutex(name).acquire());
      case NEVER_RENEWS ->
          client
              .mutex(name, MutexOptions.defaults().withMaxHold(lease.multipliedBy(3).dividedBy(2)))
              .tryAcquire(maxWait);
      default -> Locks.of(client).tryAcquire(name, maxWait);
    };
  }

  private final class BrokenHold implements Hold {
    private final Hold real;

    private final long number = grants.incrementAndGet();

    BrokenHold(Hold real) {
      this.real = real;
    }

    @Override
    public String id() {
      return real.id();
    }

    @Override
    public long fencingToken() {
      return switch (defect) {
        case COUNTS_ALONE -> number;
        case REPEATS_ITS_TOKEN -> 1;
        default -> real.fencingToken();
      };
    }

    @Override
    public long fencingToken(String name) {
      return fencingToken();
    }

    @Override
    public boolean isValid() {
      return !remainingValidity().isZero();
    }

    @Override
    public Duration remainingValidity() {
      return defect == Defect.NEVER_DOUBTS ? lease : real.remainingValidity();
    }

    @Override
    public void ensureValid() {
      if (!isValid()) {
        real.ensureValid();
      }
    }

    @Override
    public void onLost(Consumer<? super MutexLostException> listener) {
      if (defect != Defect.KEEPS_QUIET && defect != Defect.NEVER_DOUBTS) {
        real.onLost(listener);
      }
    }

    @Override
    public CompletableFuture<Void> releaseAsync() {
      return CompletableFuture.runAsync(this::close);
    }

    @Override
    public void close() {
      if (defect == Defect.FORGETS_TO_RELEASE && armed.getAsBoolean()) {
        return;
      }
      try {
        real.close();
      } catch (MutexLostException e) {
        gaveUp = defect == Defect.NEVER_RECONNECTS && armed.getAsBoolean();
        throw defect == Defect.THROWS_ON_LOSS
            ? new IllegalMonitorStateException("Not the owner")
            : e;
      }
    }
  }
}
