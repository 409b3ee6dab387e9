package io.dmutex.comparison.faults.worker;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.faults.history.Form;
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
  public Optional<Hold> tryAcquire(String name, Form form, Duration maxWait)
      throws InterruptedException {
    Optional<Hold> hold = gaveUp ? Optional.empty() : ask(name, form, maxWait);
    // Calls that were waiting already fail too, or every thread might still get one more turn.
    if (gaveUp) {
      hold.ifPresent(Hold::releaseAsync);
      throw new MutexUnavailableException("The connection was lost");
    }
    if (defect == Defect.NEVER_RECONNECTS) {
      hold.ifPresent(held -> held.onLost(loss -> giveUpIfArmed()));
    }
    return hold.map(held -> new BrokenHold(held, form));
  }

  private void giveUpIfArmed() {
    if (armed.getAsBoolean()) {
      gaveUp = true;
    }
  }

  private Optional<Hold> ask(String name, Form form, Duration maxWait) throws InterruptedException {
    Locks sound = Locks.of(client);
    return switch (defect) {
      case WAITS_FOR_EVER -> Optional.of(client.mutex(name).acquire());
      case NEVER_RENEWS ->
          client
              .mutex(name, MutexOptions.defaults().withMaxHold(lease.multipliedBy(3).dividedBy(2)))
              .tryAcquire(maxWait);
      case HIDES_READERS_FROM_WRITERS ->
          sound.tryAcquire(form.isExclusive() ? name : "readers", form, maxWait);
      case MISCOUNTS_PERMITS ->
          sound.tryAcquire(name, form.isPermit() ? new Form(form.limit() + 1, 0) : form, maxWait);
      case DROPS_THE_MINIMUM -> sound.tryAcquire(name, new Form(form.limit(), 0), maxWait);
      default -> sound.tryAcquire(name, form, maxWait);
    };
  }

  private final class BrokenHold implements Hold {
    private final Hold real;
    private final Form form;

    private final long number = grants.incrementAndGet();

    BrokenHold(Hold real, Form form) {
      this.form = form;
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
        case GIVES_READERS_THE_LARGEST_TOKEN ->
            form.isExclusive() ? real.fencingToken() : Long.MAX_VALUE;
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
        throw defect == Defect.THROWS_ON_LOSS
            ? new IllegalMonitorStateException("Not the owner")
            : e;
      }
    }
  }
}
