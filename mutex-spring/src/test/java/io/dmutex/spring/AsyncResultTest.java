package io.dmutex.spring;

import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class AsyncResultTest {
  static class Work {
    @WithMutex("a")
    public CompletionStage<String> stage(Supplier<CompletableFuture<String>> body) {
      return body.get();
    }

    @WithMutex("a")
    public <T> Mono<T> mono(Supplier<Mono<T>> body) {
      return body.get();
    }

    @WithMutex("a")
    public <T> Flux<T> flux(Supplier<Flux<T>> body) {
      return body.get();
    }

    @WithMutex(value = "a", skipIfBusy = true)
    public CompletableFuture<String> skippedStage() {
      return fail("ran");
    }

    @WithMutex(value = "a", skipIfBusy = true)
    public Mono<String> skippedMono() {
      return fail("ran");
    }

    @WithMutex(value = "a", maxWait = "10ms")
    public Mono<String> impatientMono() {
      return fail("ran");
    }
  }

  enum Kind {
    STAGE,
    MONO,
    FLUX
  }

  @AutoClose final Application app = new Application(Work.class);
  final Work work = app.bean(Work.class);
  final CompletableFuture<String> body = new CompletableFuture<>();
  final CompletableFuture<Hold> begun = new CompletableFuture<>();

  CompletableFuture<String> start(Kind kind) {
    Supplier<CompletableFuture<String>> run =
        () -> {
          begun.complete(CurrentHold.get());
          return body;
        };
    return switch (kind) {
      case STAGE -> work.stage(run).toCompletableFuture();
      case MONO -> work.mono(() -> Mono.fromFuture(run.get())).toFuture();
      case FLUX -> work.flux(() -> Mono.fromFuture(run.get()).flux()).last().toFuture();
    };
  }

  void awaitBody() {
    eventually(() -> body.getNumberOfDependents() > 0);
  }

  @ParameterizedTest
  @EnumSource
  void holdsUntilTheWorkCompletes(Kind kind) {
    CompletableFuture<String> result = start(kind);
    CompletableFuture<List<String>> heldAtEnd = result.thenApply(value -> app.held());
    awaitBody();
    assertThat(app.rival.mutex("a").tryAcquire()).isEmpty();
    body.complete("done");
    assertThat(result.join()).isEqualTo("done");
    assertThat(heldAtEnd.join()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void releasesWhenTheWorkFails(Kind kind) {
    CompletableFuture<String> result = start(kind);
    IOException own = new IOException();
    body.completeExceptionally(own);
    assertThatThrownBy(result::join).cause().isSameAs(own);
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void cancellingEndsTheWorkAndThenTheHold(Kind kind) {
    CompletableFuture<String> result = start(kind);
    CompletableFuture<Boolean> heldWhenCancelled = new CompletableFuture<>();
    awaitBody();
    if (kind != Kind.STAGE) {
      body.whenComplete((value, failure) -> heldWhenCancelled.complete(begun.join().isValid()));
    }
    result.cancel(true);
    eventually(() -> app.held().isEmpty());
    assertThat(body).isCancelled();
    assertThat(heldWhenCancelled.getNow(true)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void waitsWithoutAThreadAndCancellingWithdraws(Kind kind) throws Exception {
    try (Hold other = app.rival.mutex("a").acquire()) {
      CompletableFuture<String> result = start(kind);
      eventually(() -> app.inspect("a").waiters() == 1);
      result.cancel(true);
      eventually(() -> app.inspect("a").waiters() == 0);
    }
    assertThat(app.held()).isEmpty();
    assertThat(begun).isNotDone();
  }

  @ParameterizedTest
  @EnumSource
  void aLossFailsTheResult(Kind kind) {
    CompletableFuture<String> result = start(kind);
    awaitBody();
    app.breakHold("a");
    if (kind == Kind.STAGE) {
      body.complete("done");
    }
    assertThatThrownBy(result::join).hasCauseInstanceOf(MutexLostException.class);
    assertThat(body).isDone();
  }

  @ParameterizedTest
  @EnumSource
  void aCancellationThatRacesWithTheGrantLeavesNothing(Kind kind) throws Exception {
    body.complete("done");
    for (int i = 0; i < 300; i++) {
      CompletableFuture<String> result = start(kind);
      for (int spin = 0; spin < i * 10; spin++) {
        Thread.onSpinWait();
      }
      result.cancel(true);
    }
    app.rival.mutex("a").acquire(Duration.ofSeconds(60));
  }

  @Test
  void aCallersTimeOutDoesNotTakeTheLockFromRunningWork() {
    CompletableFuture<String> result = start(Kind.STAGE);
    awaitBody();
    result.completeExceptionally(new TimeoutException());
    assertThat(begun.join().isValid()).isTrue();
    body.complete("late");
    eventually(() -> app.held().isEmpty());
  }

  @Test
  void aBodyThatThrowsOrReturnsNullReleases() {
    assertThatThrownBy(work.stage(() -> null).toCompletableFuture()::join)
        .hasMessageContaining("returned null");
    assertThatThrownBy(
            work.mono(
                    () -> {
                      throw new ArithmeticException();
                    })
                ::block)
        .isInstanceOf(ArithmeticException.class);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aBusyLockSkipsOrFails() throws Exception {
    app.rival.mutex("a").acquire();
    assertThat(work.skippedStage().join()).isNull();
    assertThat(work.skippedMono().block()).isNull();
    assertThatThrownBy(work.impatientMono()::block).isInstanceOf(MutexTimeoutException.class);
  }

  @Test
  void eachSubscriptionLocksAnewAndFindsItsHoldInTheContext() {
    Mono<Long> token =
        work.mono(() -> Mono.deferContextual(c -> Mono.just(c.get(Hold.class).fencingToken())));
    assertThat(app.held()).isEmpty();
    assertThat(token.repeat(2).collectList().block()).hasSize(3).isSorted().doesNotHaveDuplicates();
    assertThat(token.flatMap(first -> token).block()).isPositive();
  }

  @Test
  void anEndlessFluxHoldsUntilItIsDisposed() {
    CompletableFuture<Integer> first = new CompletableFuture<>();
    Disposable feed =
        work.flux(() -> Flux.just(1).concatWith(Flux.never())).subscribe(first::complete);
    first.join();
    assertThat(app.held()).containsExactly("a");
    feed.dispose();
    eventually(() -> app.held().isEmpty());
  }

  @Test
  void aNestedPublisherFailsAtOnce() {
    assertThatThrownBy(work.mono(() -> work.mono(() -> Mono.just(1)))::block)
        .hasMessageContaining("not reentrant");
  }
}
