package io.dmutex.spring.internal.call;

import io.dmutex.Hold;
import io.dmutex.spring.internal.method.ResultKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Locks around each subscription to a method's {@code Mono} or {@code Flux}. */
final class ReactiveCall {
  private ReactiveCall() {}

  static Object run(Call call) {
    Mono<Custody> transaction =
        MutexInterceptor.HAS_TRANSACTIONS ? ReactiveTransactions.callersCustody() : Mono.empty();
    return as(
        call.method().kind(),
        transaction
            .switchIfEmpty(Mono.fromSupplier(Custody::forOneCall))
            .flatMapMany(
                custody -> Flux.deferContextual(context -> visit(call, custody, context))));
  }

  /** Fails the publisher at its end if the hold was lost, so that its transaction rolls back. */
  static @Nullable Object checkedAtEnd(ResultKind kind, @Nullable Object publisher) {
    if (publisher == null) {
      return null;
    }
    Mono<Object> check =
        Mono.deferContextual(
            context -> {
              Enclosing.in(context).holds().forEach(Hold::ensureValid);
              return Mono.empty();
            });
    Mono<Object> join =
        MutexInterceptor.HAS_TRANSACTIONS
            ? Mono.deferContextual(
                context -> ReactiveTransactions.keepUntilEnd(context.get(Custody.class)))
            : Mono.empty();
    return as(kind, Flux.concat(join, (Publisher<?>) publisher, check));
  }

  private static Flux<Object> visit(Call call, Custody custody, ContextView context) {
    Enclosing enclosing = Enclosing.in(context);
    call.names().forEach(enclosing::refuse);
    Visit visit = new Visit(call, custody);
    return Mono.fromFuture(visit.acquireAsync())
        .flatMapMany(
            hold -> body(call, hold, enclosing).contextWrite(Context.of(Custody.class, custody)))
        .onErrorResume(e -> Mono.fromFuture(visit.leaveAsync(e)).then(Mono.error(e)))
        .concatWith(Mono.fromFuture(() -> visit.leaveAsync(null)).then(Mono.empty()))
        // Unlike doOnCancel, this runs after the body has been cancelled.
        .doFinally(signal -> visit.leaveAsync(null));
  }

  /** A loss cancels the body, and leaving then reports it. */
  private static Flux<Object> body(Call call, HoldView hold, Enclosing enclosing) {
    try {
      return Flux.<Object>from((Publisher<?>) call.proceedToResult(hold))
          .takeUntilOther(Mono.create(sink -> hold.onLost(sink::success)))
          .contextWrite(Context.of(Hold.class, hold, Enclosing.class, enclosing.and(hold)));
    } catch (Throwable failure) {
      return Flux.error(failure);
    }
  }

  /** A Mono's value comes only after the release, so that what follows it can lock again. */
  private static Object as(ResultKind kind, Flux<?> flux) {
    return kind == ResultKind.MONO ? flux.singleOrEmpty() : flux;
  }

  /** The holds of the annotated publishers that a subscription runs within. */
  private record Enclosing(List<HoldView> holds) {
    static Enclosing in(ContextView context) {
      return context.<Enclosing>getOrEmpty(Enclosing.class).orElse(new Enclosing(List.of()));
    }

    Enclosing and(HoldView hold) {
      List<HoldView> more = new ArrayList<>(holds);
      more.add(hold);
      return new Enclosing(more);
    }

    void refuse(String name) {
      if (holds.stream().anyMatch(hold -> hold.covers(name))) {
        throw Custody.wouldWaitForItself(name);
      }
    }
  }
}
