package io.dmutex.spring.internal.call;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.internal.engine.ReentrantMutex;
import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.MethodHold;
import io.dmutex.spring.internal.method.ResultKind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One run of an annotated method, from asking for its locks to giving them up.
 *
 * <pre>
 * State    Until                          A subscriber's cancellation
 * waiting  the grant, a skip or a refusal leaves, and releases a grant that comes later
 * granted  a publisher's body begins      leaves
 * running  the body has ended             is only noted
 * left                                    changes nothing
 * </pre>
 *
 * Invariant: a publisher's body begins at most once, and never after the invocation has left.
 */
final class LockedInvocation {
  private final Call call;
  private final HoldScope scope;
  private final List<String> missing;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private @Nullable MethodHold view;
  private boolean isBehindItsThread;
  private boolean isAsync;
  private boolean running;
  private boolean left;

  LockedInvocation(Call call, HoldScope scope) {
    this.call = call;
    this.scope = scope;
    this.isAsync = call.method().kind().isReactive();
    call.refuseUpgradeIn(scope);
    this.missing = scope.enter(call.names(), isAsync);
  }

  /**
   * Waits on this thread for the names that it lacks. Returns null if the call is to be skipped.
   */
  @Nullable MethodHold acquire() throws InterruptedException {
    try {
      if (missing.isEmpty()) {
        return adopt(null);
      }
      Optional<? extends Hold> hold = enter();
      if (hold.isEmpty()) {
        leave(null);
        return null;
      }
      return adopt(hold.get());
    } catch (InterruptedException | RuntimeException e) {
      leave(e);
      if (isSkip(e)) {
        return null;
      }
      throw e;
    }
  }

  /** Waits without a thread. Gives null if the call is to be skipped; cancelling withdraws. */
  CompletableFuture<@Nullable MethodHold> acquireAsync() {
    CompletableFuture<@Nullable MethodHold> result = new CompletableFuture<>();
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

  /** Tells whether the thread that called {@link #acquireAsync} had one of the names. */
  boolean isBehindItsThread() {
    return isBehindItsThread;
  }

  /** Returns the refusal of asynchronous work, if its caller has one of the names too. */
  Optional<IllegalStateException> refusalOfAsync() {
    return call.names().stream().filter(scope::isReentered).findFirst().map(call::nestedAsync);
  }

  /** Leaves and throws if there is such a refusal. For work that has not begun. */
  void requireOutermost() {
    IllegalStateException refusal = refusalOfAsync().orElse(null);
    if (refusal != null) {
      leave(refusal);
      throw refusal;
    }
  }

  /** Takes the locks from the thread, for work that goes on after it has returned. */
  synchronized void continueAsync() {
    if (!left) {
      scope.continueAsync(call.names(), isAsync, ended);
      isAsync = true;
    }
  }

  /** Tells whether a publisher's body may begin. */
  synchronized boolean beginBody() {
    boolean may = !running && !left;
    running = true;
    return may;
  }

  /** Leaves unless a publisher's body has begun, and tells whether it did. */
  boolean withdraw() {
    boolean withdraws = beginBody();
    if (withdraws) {
      leaveAsync(null);
    }
    return withdraws;
  }

  /** Handles the cancellation by a publisher's subscriber. */
  void cancel() {
    if (!withdraw()) {
      synchronized (this) {
        if (view != null && !left) {
          scope.addCancelled(view, ended);
        }
      }
    }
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
    ended.complete(null);
    report(loss, failure);
  }

  /** Does the same without blocking. Calling it again releases nothing more. */
  CompletableFuture<Void> leaveAsync(@Nullable Throwable failure) {
    MutexLostException loss = lossSoFar();
    return CompletableFuture.allOf(
            endCall().stream().map(Hold::releaseAsync).toArray(CompletableFuture<?>[]::new))
        .handle(
            (released, thrown) -> {
              ended.complete(null);
              report(thrown == null ? loss : (MutexLostException) thrown.getCause(), failure);
              return null;
            });
  }

  /** A mock or a decorator offers only the public API, whose holds cannot be re-entered. */
  private Optional<? extends Hold> enter() throws InterruptedException {
    Mutex mutex = call.mutex(missing);
    Duration maxWait = call.method().maxWait();
    if (!(mutex instanceof ReentrantMutex own)) {
      return Optional.of(mutex.acquire(maxWait));
    }
    // A time-out looks up the holder for its message, which a skip would not show.
    return call.method().skipIfBusy() ? own.tryEnter(maxWait) : Optional.of(own.enter(maxWait));
  }

  private CompletableFuture<? extends @Nullable Hold> request() {
    if (missing.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    try {
      Mutex mutex = call.mutex(missing);
      Duration maxWait = call.method().maxWait();
      if (mutex instanceof ReentrantMutex own) {
        isBehindItsThread = missing.stream().anyMatch(call::threadHas);
        return own.queueAsync(maxWait);
      }
      return mutex.acquireAsync(maxWait);
    } catch (IllegalStateException closed) {
      return CompletableFuture.failedFuture(closed);
    }
  }

  /** Returns null for a grant that comes after the call was given up. */
  private synchronized @Nullable MethodHold adopt(@Nullable Hold hold) {
    if (left) {
      if (hold != null) {
        hold.releaseAsync();
      }
      return null;
    }
    if (hold != null) {
      scope.keep(missing, call.method().form().limit(), hold);
    }
    view = scope.view(call.names());
    // A Flux may go on until a destroy method cancels it, so shutdown must not wait for it first.
    if (call.method().kind() != ResultKind.FLUX) {
      call.running().add(ended);
    }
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
    List<Hold> due = left ? List.of() : scope.leave(call.names(), isAsync);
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
