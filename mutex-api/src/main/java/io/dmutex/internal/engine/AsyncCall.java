package io.dmutex.internal.engine;

import io.dmutex.Hold;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs an asynchronous body between a grant and its release. */
final class AsyncCall<T extends @Nullable Object> {
  private final CompletableFuture<T> result;
  private final CallSteps steps;
  private final Function<? super Hold, ? extends CompletionStage<T>> body;

  private AsyncCall(CallSteps steps, Function<? super Hold, ? extends CompletionStage<T>> body) {
    this.steps = steps;
    this.result = steps.newFuture();
    this.body = body;
  }

  static <T extends @Nullable Object> CompletableFuture<T> run(
      CompletableFuture<Hold> grant,
      CallSteps steps,
      Function<? super Hold, ? extends CompletionStage<T>> body) {
    AsyncCall<T> call = new AsyncCall<>(steps, body);
    call.result.whenComplete((value, failure) -> grant.cancel(false));
    if (grant.isCompletedExceptionally()) {
      // Refusals of a client that is full must not pile up among its callbacks.
      grant.whenComplete(call::begin);
      return call.result;
    }
    // Async, or a grant that is here already would run the body inside the caller's call.
    grant.whenCompleteAsync(call::begin, steps);
    return call.result;
  }

  private void begin(Hold hold, @Nullable Throwable refusal) {
    if (refusal != null) {
      result.completeExceptionally(refusal);
    } else if (result.isDone()) {
      ((EngineHold) hold).discard();
    } else {
      try {
        Objects.requireNonNull(body.apply(hold), "The body returned null instead of a stage")
            .whenComplete((value, failure) -> finish(hold, value, failure));
      } catch (Throwable failure) {
        finish(hold, null, failure);
      }
    }
  }

  private void finish(Hold hold, @Nullable T value, @Nullable Throwable failure) {
    ((EngineHold) hold)
        .releaseAsync(steps)
        .whenComplete(
            (released, loss) -> {
              if (failure != null) {
                result.completeExceptionally(withSuppressed(failure, loss));
              } else if (loss != null) {
                result.completeExceptionally(loss);
              } else {
                result.complete(value);
              }
            });
  }

  private static Throwable withSuppressed(Throwable failure, @Nullable Throwable loss) {
    Throwable own =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (loss != null) {
      own.addSuppressed(loss);
    }
    return own;
  }
}
