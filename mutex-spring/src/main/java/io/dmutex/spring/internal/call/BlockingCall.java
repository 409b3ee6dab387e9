package io.dmutex.spring.internal.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.MethodHold;
import io.dmutex.spring.internal.hold.ThreadHolds;
import io.dmutex.spring.internal.method.ResultKind;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Waits for the lock and runs the body on the caller's thread, where its thread-locals and its
 * transaction are. The value that the body returns decides when the work has ended.
 */
final class BlockingCall {
  private BlockingCall() {}

  static @Nullable Object run(Call call) throws Throwable {
    Precheck.Hit hit = call.precheck().lookUp(call);
    if (hit != null) {
      return hit.value();
    }
    HoldScope transaction = call.scopeOfThreadsTransaction();
    LockedInvocation invocation = begin(call, transaction == null ? new HoldScope() : transaction);
    boolean returnsStage = call.method().kind() == ResultKind.STAGE;
    MethodHold hold;
    try {
      hold = await(call, invocation);
    } catch (InterruptedException | RuntimeException refusal) {
      if (returnsStage) {
        return CompletableFuture.failedFuture(refusal);
      }
      throw refusal;
    }
    if (hold == null) {
      call.precheck().beforeSkip(call);
      return call.method().skipped();
    }
    if (returnsStage) {
      invocation.requireOutermost();
    }
    Object result;
    try {
      result = call.proceed(hold);
    } catch (Throwable failure) {
      invocation.leave(failure);
      throw failure;
    }
    if (result == null && returnsStage) {
      result = CompletableFuture.failedFuture(call.returnedNull());
    }
    return leaveAtEndOf(result, call, invocation, hold);
  }

  /** Begins an invocation that will wait on this thread. */
  static LockedInvocation begin(Call call, HoldScope scope) {
    for (String name : call.names()) {
      if (ThreadHolds.covering(name).isPresent() && !call.threadHas(name)) {
        throw HoldScope.wouldWaitForItself(
            name,
            "an enclosing call has it, and is not reentrant, since it returns a publisher or its"
                + " Mutex is decorated or another client's");
      }
    }
    return new LockedInvocation(call, scope);
  }

  /** Returns null if the call is to be skipped. */
  static @Nullable MethodHold await(Call call, LockedInvocation invocation)
      throws InterruptedException {
    try {
      return invocation.acquire();
    } catch (InterruptedException e) {
      if (call.method().kind() == ResultKind.PLAIN
          && ReflectionUtils.declaresException(call.invocation().getMethod(), e.getClass())) {
        throw e;
      }
      Thread.currentThread().interrupt();
      CancellationException cancelled =
          new CancellationException(call.method() + " was interrupted while waiting");
      cancelled.initCause(e);
      throw cancelled;
    }
  }

  private static @Nullable Object leaveAtEndOf(
      @Nullable Object result, Call call, LockedInvocation invocation, MethodHold hold) {
    if (result instanceof CompletionStage<?> stage) {
      // Only a stage that was not declared can be refused here. Its work has begun, so it keeps
      // the lock all the same.
      Optional<IllegalStateException> refusal = invocation.refusalOfAsync();
      invocation.continueAsync();
      Object outcome = leaveOnCompletion(stage, invocation);
      if (refusal.isPresent()) {
        throw refusal.get();
      }
      return call.method().canReturn(outcome) ? outcome : stage;
    }
    if (result != null && ResultKind.ofValue(result).isReactive()) {
      invocation.requireOutermost();
      invocation.continueAsync();
      return ReactiveCall.coverUndeclared(call, invocation, hold, result);
    }
    if (result instanceof Future<?> future) {
      awaitWhileHeld(future, hold);
    }
    invocation.leave(null);
    return result;
  }

  /**
   * Returns a future of its own. Cancelling the body's would complete it without stopping the work
   * behind it, and so free the lock too soon.
   */
  private static CompletableFuture<@Nullable Object> leaveOnCompletion(
      CompletionStage<?> stage, LockedInvocation invocation) {
    CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
    stage.whenComplete(
        (value, thrown) -> {
          Throwable failure = unwrap(thrown);
          invocation
              .leaveAsync(failure)
              .whenComplete(
                  (released, loss) -> {
                    Throwable reported = failure == null ? unwrap(loss) : failure;
                    if (reported == null) {
                      outcome.complete(value);
                    } else {
                      outcome.completeExceptionally(reported);
                    }
                  });
        });
    return outcome;
  }

  /** A plain future takes no callback, and its work may have begun, so this thread waits for it. */
  private static void awaitWhileHeld(Future<?> future, MethodHold hold) {
    boolean interrupted = false;
    while (!future.isDone() && hold.isValid()) {
      try {
        future.get(hold.remainingValidity().toNanos(), NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | TimeoutException | CancellationException e) {
        // The caller gets the outcome from the future itself.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }
}
