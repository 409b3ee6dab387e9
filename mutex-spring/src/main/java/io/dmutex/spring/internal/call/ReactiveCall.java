package io.dmutex.spring.internal.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexTimeoutException;
import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.MethodHold;
import io.dmutex.spring.internal.hold.SubscriberHolds;
import io.dmutex.spring.internal.method.ResultKind;
import io.dmutex.spring.internal.transaction.ReactiveTransactions;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** Locks around each subscription to a method's {@code Mono} or {@code Flux}. */
public final class ReactiveCall {
  private ReactiveCall() {}

  /** Wraps what a reactive {@code @Transactional} method returned, for its transaction's sake. */
  public static @Nullable Object inTransaction(@Nullable Object publisher) {
    return publisher == null
        ? null
        : as(ResultKind.ofValue(publisher), ReactiveTransactions.watch((Publisher<?>) publisher));
  }

  static Object run(Call call) {
    ThreadLocals callers = ThreadLocals.capture();
    Flux<Object> locked = Flux.deferContextual(context -> subscribe(call, callers, context));
    return as(
        call.method().kind(),
        call.precheck().hasCache()
            ? publisherOf(() -> callers.call(() -> call.precheck().throughCache(call)))
                .onErrorResume(Precheck::reachedBody, miss -> locked)
            : locked);
  }

  /**
   * Covers a publisher that came from behind {@code Object} or a type variable. Its method has run
   * under this hold and cannot run again, so only the first subscription can be served. If none
   * comes within the time that the hold has left, the lock is released.
   */
  static Object coverUndeclared(
      Call call, LockedInvocation invocation, MethodHold hold, Object publisher) {
    ResultKind kind = ResultKind.ofValue(publisher);
    Disposable expiry =
        Schedulers.parallel()
            .schedule(invocation::withdraw, hold.remainingValidity().toNanos(), NANOSECONDS);
    Flux<Object> once =
        Flux.defer(
            () -> {
              if (!invocation.beginBody()) {
                throw new IllegalStateException(
                    ("%s returned a publisher that it does not declare, so its lock covers only one"
                            + " subscription, made at once. Declare Mono or Flux as its result")
                        .formatted(call.method()));
              }
              expiry.dispose();
              Mono<Void> joined =
                  Call.HAS_TRANSACTIONS ? ReactiveTransactions.keep(hold.scope()) : Mono.empty();
              return underLock(
                      kind, invocation, hold, joined.thenMany(publisherOf(() -> publisher)))
                  .doOnCancel(invocation::cancel);
            });
    return as(kind, once);
  }

  private static Flux<Object> subscribe(Call call, ThreadLocals callers, ContextView context) {
    for (String name : call.names()) {
      if (SubscriberHolds.in(context).stream().anyMatch(hold -> hold.covers(name))) {
        throw HoldScope.wouldWaitForItself(
            name, "an enclosing publisher has it, and publishers are not reentrant");
      }
    }
    ThreadLocals subscribers = ThreadLocals.capture();
    Function<MethodHold, Flux<Object>> body =
        hold -> {
          Flux<Object> result = publisherOf(() -> callers.call(() -> resultOf(call, hold)));
          return Flux.from(subscriber -> subscribers.run(() -> result.subscribe(subscriber)));
        };

    // A blocking transaction lives on this thread, and the body belongs in it.
    HoldScope blocking = call.scopeOfThreadsTransaction();
    if (blocking != null) {
      LockedInvocation invocation = BlockingCall.begin(call, blocking);
      return whenGranted(
          call, invocation, Mono.fromCallable(() -> awaitOnThread(call, invocation)).hide(), body);
    }
    Mono<HoldScope> reactive =
        Call.HAS_TRANSACTIONS ? ReactiveTransactions.scopeFor(call.names()) : Mono.empty();
    return reactive
        .switchIfEmpty(Mono.fromSupplier(HoldScope::new))
        .flatMapMany(
            scope -> {
              LockedInvocation invocation = new LockedInvocation(call, scope);
              return whenGranted(call, invocation, queue(call, invocation), body);
            });
  }

  private static @Nullable MethodHold awaitOnThread(Call call, LockedInvocation invocation)
      throws InterruptedException {
    MethodHold hold = BlockingCall.await(call, invocation);
    if (hold != null) {
      invocation.requireOutermost();
      invocation.continueAsync();
    }
    return hold;
  }

  /**
   * Waits without a thread. If the subscribing thread has the lock, this queues behind it; should
   * that thread then block on the result, the time-out says so.
   */
  private static Mono<MethodHold> queue(Call call, LockedInvocation invocation) {
    Mono<MethodHold> grant = Mono.fromFuture(invocation.acquireAsync());
    return !invocation.isBehindItsThread()
        ? grant
        : grant.onErrorMap(
            MutexTimeoutException.class,
            timeout ->
                new MutexTimeoutException(
                    ("%s got no lock in time. The thread that subscribed had the lock itself, and a"
                            + " publisher cannot re-enter: do not block on it there (%s)")
                        .formatted(call.method(), timeout.getMessage())));
  }

  /** An empty grant is a skip. */
  private static Flux<Object> whenGranted(
      Call call,
      LockedInvocation invocation,
      Mono<MethodHold> grant,
      Function<MethodHold, Flux<Object>> body) {
    Mono<MethodHold> skip =
        publisherOf(() -> call.precheck().throughGuards(call))
            .onErrorComplete(Precheck::reachedBody)
            .then(Mono.empty());
    return grant
        .switchIfEmpty(skip)
        .flatMapMany(
            hold ->
                invocation.beginBody()
                    ? underLock(call.method().kind(), invocation, hold, body.apply(hold))
                    : Flux.empty())
        .doOnCancel(invocation::cancel);
  }

  /** Leaves when the body has ended. A loss cancels the body, and leaving then reports it. */
  private static Flux<Object> underLock(
      ResultKind kind, LockedInvocation invocation, MethodHold hold, Flux<Object> body) {
    Flux<Object> work =
        body.takeUntilOther(Mono.create(sink -> hold.onLost(sink::success)))
            .contextWrite(context -> SubscriberHolds.with(context, hold))
            .onErrorResume(e -> Mono.fromFuture(invocation.leaveAsync(e)).then(Mono.error(e)))
            .concatWith(Mono.fromFuture(() -> invocation.leaveAsync(null)).then(Mono.empty()))
            // Unlike doOnCancel, this runs after the body has been cancelled.
            .doFinally(signal -> invocation.leaveAsync(null));
    return new DelayedCancel(work, kind, hold);
  }

  private static Object resultOf(Call call, MethodHold hold) throws Throwable {
    Object result = call.proceed(hold);
    if (result == null) {
      throw call.returnedNull();
    }
    return result;
  }

  /** Calls the method at each subscription, and gives what it throws as the publisher's error. */
  private static Flux<Object> publisherOf(ThreadLocals.Step method) {
    return Flux.defer(
        () -> {
          try {
            return Flux.<Object>from((Publisher<?>) Objects.requireNonNull(method.run()));
          } catch (Throwable failure) {
            return Flux.error(failure);
          }
        });
  }

  /** A Mono's value comes only after the release, so that what follows it can lock again. */
  private static Object as(ResultKind kind, Flux<?> flux) {
    return kind == ResultKind.MONO ? flux.singleOrEmpty() : flux;
  }
}
