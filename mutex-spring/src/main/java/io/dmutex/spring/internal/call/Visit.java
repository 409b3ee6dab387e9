package io.dmutex.spring.internal.call;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One run of an annotated method, from asking for its locks to giving them up. */
final class Visit {
  private final Call call;
  private final Custody custody;
  private final List<String> missing;
  private @Nullable HoldView view;
  private boolean left;

  Visit(Call call, Custody custody) {
    this.call = call;
    this.custody = custody;
    this.missing = custody.enter(call.names());
  }

  /** Waits on this thread. Returns null if the call is to be skipped. */
  @Nullable HoldView acquire() throws InterruptedException {
    try {
      return adopt(missing.isEmpty() ? null : mutex().acquire(call.method().maxWait()));
    } catch (InterruptedException | RuntimeException e) {
      leave(e);
      if (isSkip(e)) {
        return null;
      }
      throw e;
    }
  }

  /** Waits without a thread. Gives null if the call is to be skipped; cancelling withdraws. */
  CompletableFuture<@Nullable HoldView> acquireAsync() {
    CompletableFuture<@Nullable HoldView> result = new CompletableFuture<>();
    CompletableFuture<? extends @Nullable Hold> grant = request();
    result.whenComplete((held, failure) -> grant.cancel(false));
    grant.whenComplete(
        (hold, failure) -> {
          if (failure == null) {
            result.complete(adopt(hold));
          } else if (isSkip(failure)) {
            leaveAsync(failure).whenComplete((done, same) -> result.complete(null));
          } else {
            leaveAsync(failure).whenComplete((done, same) -> result.completeExceptionally(failure));
          }
        });
    return result;
  }

  /** Gives up the locks. A loss is added to the call's own failure, or else thrown. */
  void leave(@Nullable Throwable failure) {
    MutexLostException loss = lossSoFar();
    for (Hold hold : endCall()) {
      try {
        hold.close();
      } catch (MutexLostException e) {
        loss = e;
      }
    }
    report(loss, failure);
  }

  /** Does the same without blocking. Calling it again releases nothing more. */
  CompletableFuture<Void> leaveAsync(@Nullable Throwable failure) {
    MutexLostException loss = lossSoFar();
    return CompletableFuture.allOf(
            endCall().stream().map(Hold::releaseAsync).toArray(CompletableFuture<?>[]::new))
        .handle(
            (released, thrown) -> {
              report(thrown == null ? loss : (MutexLostException) thrown.getCause(), failure);
              return null;
            });
  }

  private CompletableFuture<? extends @Nullable Hold> request() {
    try {
      return missing.isEmpty()
          ? CompletableFuture.completedFuture(null)
          : mutex().acquireAsync(call.method().maxWait());
    } catch (IllegalStateException closed) {
      return CompletableFuture.failedFuture(closed);
    }
  }

  private Mutex mutex() {
    return missing.size() == 1
        ? call.client().mutex(missing.get(0), call.method().options())
        : call.client().allOf(missing, call.method().options());
  }

  /** Returns null for a grant that comes after the call was given up. */
  private synchronized @Nullable HoldView adopt(@Nullable Hold hold) {
    if (left) {
      if (hold != null) {
        hold.releaseAsync();
      }
      return null;
    }
    if (hold != null) {
      custody.keep(missing, hold);
    }
    view = custody.view(call.names());
    return view;
  }

  /** A hold that a transaction keeps is not closed here, and its loss must show all the same. */
  private synchronized @Nullable MutexLostException lossSoFar() {
    try {
      if (view != null && !left) {
        view.ensureValid();
      }
      return null;
    } catch (MutexLostException loss) {
      return loss;
    }
  }

  private synchronized List<Hold> endCall() {
    List<Hold> due = left ? List.of() : custody.leave(call.names());
    left = true;
    return due;
  }

  private static void report(@Nullable MutexLostException loss, @Nullable Throwable failure) {
    if (loss == null || failure instanceof MutexLostException) {
      return;
    }
    if (failure == null) {
      throw loss;
    }
    failure.addSuppressed(loss);
  }

  private boolean isSkip(Throwable refusal) {
    return refusal instanceof MutexTimeoutException && call.method().skipIfBusy();
  }
}
