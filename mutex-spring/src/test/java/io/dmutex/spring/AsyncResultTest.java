package io.dmutex.spring;

import static io.dmutex.spring.Application.PATIENCE;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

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

    @WithMutex("a")
    public <T> T anything(Supplier<T> body) {
      return body.get();
    }

    @WithMutex(value = "a", maxWait = "10ms")
    public CompletableFuture<String> impatientStage() {
      return fail("ran");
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
    FLUX,
    UNDECLARED_STAGE,
    UNDECLARED_MONO,
    UNDECLARED_FLUX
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
      case UNDECLARED_STAGE -> work.anything(run);
      case UNDECLARED_MONO -> work.anything(() -> Mono.fromFuture(run.get())).toFuture();
      case UNDECLARED_FLUX ->
          work.anything(() -> Mono.fromFuture(run.get()).flux()).last().toFuture();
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
  void cancellingLeavesTheLockUntilTheWorkEnds(Kind kind) throws Exception {
    CompletableFuture<String> result = start(kind);
    awaitBody();
    result.cancel(true);
    assertThat(app.staysHeld("a")).isTrue();
    assertThat(body).isNotDone();
    body.complete("late");
    eventually(() -> app.held().isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = {"MONO", "FLUX"})
  void aTimeOutLeavesTheLockWithBlockingWork(Kind kind) throws Exception {
    Mono<String> blocking = Mono.fromSupplier(body::join).subscribeOn(Schedulers.boundedElastic());
    Mono<String> locked =
        kind == Kind.MONO ? work.mono(() -> blocking) : work.flux(blocking::flux).last();
    Sinks.One<String> timer = Sinks.one();
    CompletableFuture<String> result = locked.timeout(timer.asMono()).toFuture();
    awaitBody();
    timer.tryEmitValue("now");
    assertThatThrownBy(result::join).hasCauseInstanceOf(TimeoutException.class);
    assertThat(app.staysHeld("a")).isTrue();
    body.complete("late");
    eventually(() -> app.held().isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = {"MONO", "FLUX"})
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
    if (kind == Kind.STAGE || kind == Kind.UNDECLARED_STAGE) {
      body.complete("done");
    }
    assertThatThrownBy(result::join).hasCauseInstanceOf(MutexLostException.class);
    assertThat(body).isDone();
  }

  @ParameterizedTest
  @EnumSource(names = {"STAGE", "MONO", "FLUX"})
  void aCancellationThatRacesWithTheGrantLeavesNothing(Kind kind) throws Exception {
    body.complete("done");
    for (int i = 0; i < 300; i++) {
      CompletableFuture<String> result = start(kind);
      for (int spin = 0; spin < i * 10; spin++) {
        Thread.onSpinWait();
      }
      result.cancel(true);
    }
    app.rival.mutex("a").acquire(PATIENCE);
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
            () ->
                work.stage(
                    () -> {
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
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
    assertThatThrownBy(work.impatientStage()::join).hasCauseInstanceOf(MutexTimeoutException.class);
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
  void aCancelledFluxFinishesOneElementAndBeginsNoOther() throws Exception {
    AtomicInteger steps = new AtomicInteger();
    Flux<String> endless =
        Flux.<String>generate(sink -> sink.next(steps.incrementAndGet() < 3 ? "" : body.join()))
            .subscribeOn(Schedulers.boundedElastic());
    Disposable feed = work.flux(() -> endless).subscribe();
    awaitBody();
    feed.dispose();
    assertThat(app.staysHeld("a")).isTrue();
    body.complete("late");
    eventually(() -> app.held().isEmpty());
    assertThat(steps).hasValue(3);
  }

  @Test
  void aFluxThatIsCancelledBetweenElementsStopsAtOnce() {
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    Flux<Integer> endless =
        Flux.just(1).concatWith(Flux.never()).doOnCancel(() -> stopped.complete(null));
    work.flux(() -> endless).take(1, false).blockLast();
    assertThat(stopped).succeedsWithin(Duration.ofSeconds(5));
    eventually(() -> app.held().isEmpty());
  }

  @Test
  void aPublisherThatNobodyHearsFromKeepsItsLockForALeaseAtMost() {
    try (RedisServer redis = RedisServer.startLocal();
        Application brief = new Application(redis.uri() + "?lease=2s&timeout=60s", Work.class)) {
      Work work = brief.bean(Work.class);
      CompletableFuture<Integer> first = new CompletableFuture<>();
      Disposable silent =
          work.flux(() -> Flux.just(1).concatWith(Flux.never())).subscribe(first::complete);
      first.join();
      silent.dispose();
      eventually(() -> brief.held().isEmpty());

      Mono<String> unsubscribed = work.anything(() -> Mono.fromSupplier(() -> fail("ran")));
      eventually(() -> brief.held().isEmpty());
      assertThatThrownBy(unsubscribed::block).hasMessageContaining("Declare");
    }
  }

  @Test
  void anUndeclaredPublisherRunsOnlyOnce() {
    Mono<String> once = work.anything(() -> Mono.just("done"));
    assertThat(once.block()).isEqualTo("done");
    assertThatThrownBy(once::block).hasMessageContaining("Declare");
  }

  @Test
  void anUndeclaredPlainFutureIsWaitedFor() throws Exception {
    FutureTask<String> task = new FutureTask<>(() -> "done");
    CountDownLatch returned = new CountDownLatch(1);
    CompletableFuture<Future<String>> call =
        CompletableFuture.supplyAsync(
            () ->
                work.anything(
                    () -> {
                      returned.countDown();
                      return task;
                    }),
            Application.OWN_THREAD);
    returned.await();
    assertThat(app.staysHeld("a")).isTrue();
    task.run();
    assertThat(call.join()).isSameAs(task);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void anUndeclaredStreamIsClosedAndRefused() {
    Stream<String> lazy =
        Stream.<String>generate(() -> fail("ran")).onClose(() -> body.complete(""));
    assertThatThrownBy(() -> work.anything(() -> lazy))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("Work.anything", "Stream");
    assertThat(body).isDone();
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aNestedPublisherFailsAtOnce() {
    assertThatThrownBy(work.mono(() -> work.mono(() -> Mono.just(1)))::block)
        .hasMessageContaining("not reentrant");
  }
}
