package io.dmutex.spring.internal.call;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Locks around a method until the stage that it returns completes. */
final class StageCall {
  private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
  private final Call call;
  private final Visit visit;

  private StageCall(Call call, Visit visit) {
    this.call = call;
    this.visit = visit;
  }

  static CompletableFuture<@Nullable Object> run(Call call, @Nullable Custody transaction) {
    return transaction == null
        ? new StageCall(call, new Visit(call, Custody.forOneCall())).withoutWaiting()
        : new StageCall(call, BlockingCall.begin(call, transaction)).onCallersThread();
  }

  private CompletableFuture<@Nullable Object> withoutWaiting() {
    CompletableFuture<@Nullable HoldView> grant = visit.acquireAsync();
    result.whenComplete(
        (value, failure) -> {
          if (grant.cancel(false)) {
            visit.leaveAsync(failure);
          }
        });
    grant.whenComplete(
        (hold, refusal) -> {
          if (refusal == null) {
            begin(hold);
          } else {
            result.completeExceptionally(refusal);
          }
        });
    return result;
  }

  /** The caller's transaction lives on its thread, and the body belongs in it. */
  private CompletableFuture<@Nullable Object> onCallersThread() {
    try {
      begin(BlockingCall.await(call, visit));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      result.completeExceptionally(e);
    } catch (RuntimeException refusal) {
      result.completeExceptionally(refusal);
    }
    return result;
  }

  private void begin(@Nullable HoldView hold) {
    if (hold == null) {
      result.complete(null);
      return;
    }
    try {
      CompletionStage<?> stage = (CompletionStage<?>) call.proceedToResult(hold);
      stage.whenComplete(this::finish);
      // Only a cancellation is passed on. After a caller's time-out the work still runs.
      result.whenComplete(
          (value, failure) -> {
            if (result.isCancelled() && stage instanceof Future<?> work) {
              work.cancel(true);
            }
          });
    } catch (Throwable failure) {
      finish(null, failure);
    }
  }

  private void finish(@Nullable Object value, @Nullable Throwable thrown) {
    Throwable failure = unwrap(thrown);
    visit
        .leaveAsync(failure)
        .whenComplete(
            (released, loss) -> {
              Throwable outcome = failure == null ? unwrap(loss) : failure;
              if (outcome == null) {
                result.complete(value);
              } else {
                result.completeExceptionally(outcome);
              }
            });
  }

  private static @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }
}
