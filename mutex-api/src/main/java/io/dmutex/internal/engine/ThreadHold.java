package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a thread into a lock, as the body of {@code call} gets it. Closing it ends the
 * entry, and the last entry's end releases the lock. Any thread may close it.
 */
public final class ThreadHold extends HoldView {
  private enum State {
    ENTERED,
    DETACHED,
    CLOSED
  }

  private final List<Consumer<MutexLostException>> listeners = new CopyOnWriteArrayList<>();
  private volatile State state = State.ENTERED;

  /** Whether it ended unharmed while another entry keeps the lock. No later loss is its own. */
  private volatile boolean outlived;

  /** Takes over one entry of each owner. */
  ThreadHold(LockSpec lock, List<Ownership> owners) {
    super(lock, owners);
  }

  /**
   * Keeps the lock until this is closed, but no longer as its thread's. It is for work that goes on
   * elsewhere after the thread has returned.
   */
  public synchronized void detach() {
    if (state == State.ENTERED) {
      state = State.DETACHED;
      owners.forEach(owner -> owner.detach(lock.limit()));
    }
  }

  /** Tells whether its thread has another entry into one of the same holds. */
  public boolean isReentry() {
    return owners.stream().anyMatch(Ownership::hasSeveralEntries);
  }

  /**
   * Refuses its thread's re-entries until some work has ended that runs elsewhere under this entry.
   * It is for a thread that must keep the lock beyond that work, and so cannot {@link #detach}.
   */
  public void lendUntil(CompletableFuture<?> end) {
    owners.forEach(owner -> owner.lendUntil(end));
  }

  @Override
  public void onLost(Consumer<? super MutexLostException> listener) {
    Objects.requireNonNull(listener, "listener");
    if (!outlived) {
      listeners.add(
          listen(
              loss -> {
                if (!outlived) {
                  listener.accept(loss);
                }
              }));
    }
  }

  @Override
  public void close() {
    List<EngineHold> due = exit();
    if (due != null) {
      ThreadOwners.finish(owners, due);
    }
  }

  @Override
  public CompletableFuture<Void> releaseAsync() {
    List<EngineHold> due = exit();
    if (due == null) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> result = new CompletableFuture<>();
    CompletableFuture.allOf(
            due.stream().map(Hold::releaseAsync).toArray(CompletableFuture<?>[]::new))
        .whenComplete(
            (released, failure) -> {
              try {
                owners.forEach(owner -> owner.hold().throwIfLost());
                result.complete(null);
              } catch (MutexLostException loss) {
                result.completeExceptionally(loss);
              }
            });
    return result;
  }

  @Override
  boolean isOpen() {
    return state != State.CLOSED;
  }

  /** Ends the entry, and returns the holds that are now due for release; null if it had ended. */
  @Nullable List<EngineHold> exit() {
    // Outside the monitor, since finding a lapse starts a timer.
    return exit(isValid());
  }

  private synchronized @Nullable List<EngineHold> exit(boolean wasValid) {
    if (state == State.CLOSED) {
      return null;
    }
    List<EngineHold> due = new ArrayList<>(1);
    for (Ownership owner : owners) {
      if (state == State.DETACHED ? owner.exitDetached() : owner.exit(lock.limit())) {
        due.add(owner.hold());
      } else {
        // They would pile up in a long outer hold.
        listeners.forEach(owner.hold()::removeLossListener);
      }
    }
    outlived = wasValid && due.size() < owners.size();
    state = State.CLOSED;
    return due;
  }
}
