package io.dmutex.spring;

import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.spring.integration.DistributedMutexLockRegistry;
import io.dmutex.spring.integration.MutexLockRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** What happens when a thread that has a lock asks for it again. */
class ReentryTest {
  static class Service {
    @WithMutex("a")
    public void blocking(Runnable body) {
      body.run();
    }

    @WithMutex({"a", "b"})
    public void both(Runnable body) {
      body.run();
    }

    @WithMutex(value = "a", skipIfBusy = true)
    public <T> T unlessBusy(Supplier<T> body) {
      return body.get();
    }

    @WithMutex("a")
    public CompletableFuture<String> stage(Supplier<CompletableFuture<String>> body) {
      return body.get();
    }

    @WithMutex("a")
    public <T> Mono<T> mono(Supplier<Mono<T>> body) {
      return body.get();
    }

    @WithMutex(value = "a", maxWait = "20ms")
    public Mono<String> impatientMono() {
      return fail("ran");
    }

    @Transactional
    public void transaction(Runnable body) {
      body.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void newTransaction(Runnable body) {
      body.run();
    }
  }

  /** The forms of a lock that belong to a thread. */
  enum Form {
    ANNOTATION,
    CALL,
    AS_LOCK,
    REGISTRY,
    DISTRIBUTED_REGISTRY
  }

  @AutoClose
  final Application app =
      new Application(
          TransactionTest.Database.class, TransactionTest.UsualOrder.class, Service.class);

  final Service service = app.bean(Service.class);
  final MutexClient client = app.bean(MutexClient.class);
  final Mutex mutex = client.mutex("a");
  final CompletableFuture<String> work = new CompletableFuture<>();

  /** Runs the body under lock "a", with the hold that the form shows. */
  void in(Form form, Consumer<Hold> body) {
    switch (form) {
      case ANNOTATION -> service.blocking(() -> body.accept(CurrentHold.get()));
      case CALL -> inCall(body);
      case AS_LOCK -> in(mutex.asLock(), body);
      case REGISTRY -> in(new MutexLockRegistry(client).obtain("a"), body);
      case DISTRIBUTED_REGISTRY -> in(new DistributedMutexLockRegistry(client).obtain("a"), body);
    }
  }

  void in(Lock lock, Consumer<Hold> body) {
    assertThat(lock.tryLock()).as("the lock is free or this thread's").isTrue();
    try {
      body.accept(mutex.currentHold().orElseThrow());
    } finally {
      lock.unlock();
    }
  }

  void inCall(Consumer<Hold> body) {
    try {
      mutex.call(
          Duration.ZERO,
          hold -> {
            body.accept(hold);
            return null;
          });
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  long tokenIn(Form form) {
    AtomicReference<Long> token = new AtomicReference<>();
    in(form, hold -> token.set(hold.fencingToken()));
    return token.get();
  }

  static Stream<Arguments> pairs() {
    return Arrays.stream(Form.values())
        .flatMap(outer -> Arrays.stream(Form.values()).map(inner -> Arguments.of(outer, inner)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void eachFormReentersEachAndTheOutermostReleases(Form outer, Form inner) {
    Runnable nested =
        () ->
            in(
                outer,
                hold -> {
                  assertThat(tokenIn(inner)).isEqualTo(hold.fencingToken());
                  assertThat(hold.isValid()).isTrue();
                  assertThat(app.inspect("a").token()).isEqualTo(hold.fencingToken());
                });
    nested.run();
    assertThat(app.held()).isEmpty();
    service.transaction(nested);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aNestedCallTakesOnlyTheNamesThatItsThreadLacks() {
    service.blocking(
        () -> {
          Hold outer = CurrentHold.get();
          service.both(
              () -> {
                assertThat(CurrentHold.get().fencingToken("a")).isEqualTo(outer.fencingToken());
                assertThat(CurrentHold.get("b").fencingToken("b"))
                    .isEqualTo(app.inspect("b").token());
              });
          assertThat(CurrentHold.get()).isSameAs(outer);
          assertThat(app.held()).containsExactly("a");
        });
  }

  @Test
  void aReentryIsNotSkipped() {
    service.blocking(() -> assertThat(service.unlessBusy(() -> "ran")).isEqualTo("ran"));
  }

  @ParameterizedTest
  @EnumSource
  void aLostLockIsNotReentered(Form outer) {
    Consumer<Hold> body =
        hold -> {
          app.breakHold("a");
          assertThatThrownBy(() -> service.blocking(() -> fail("ran")))
              .isInstanceOf(MutexLostException.class);
        };
    assertThatThrownBy(() -> in(outer, body)).isInstanceOf(MutexLostException.class);
  }

  @Test
  void aHoldOfItsOwnIsRefusedInALockedBody() {
    service.blocking(() -> assertThatThrownBy(mutex::acquire).hasMessageContaining("for itself"));
  }

  @ParameterizedTest
  @EnumSource
  void eachFormReentersALockThatItsTransactionKeeps(Form later) {
    service.transaction(
        () -> {
          long first = tokenIn(Form.ANNOTATION);
          assertThat(tokenIn(later)).isEqualTo(first);
          assertThat(app.held()).containsExactly("a");
        });
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionKeepsAReenteredLockAfterTheOuterFormHasLeft(Form outer) {
    service.transaction(
        () -> {
          in(outer, hold -> service.blocking(() -> {}));
          assertThat(app.held()).containsExactly("a");
        });
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aNewTransactionReentersTheLockOfARunningCall() {
    service.transaction(
        () ->
            in(
                Form.ANNOTATION,
                hold ->
                    service.newTransaction(
                        () ->
                            assertThat(tokenIn(Form.ANNOTATION)).isEqualTo(hold.fencingToken()))));
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aFutureIsRefusedWhereItsCallerHasTheLock(Form outer) {
    Consumer<Hold> body =
        hold ->
            assertThatThrownBy(() -> service.stage(() -> fail("ran")))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Service.stage", "Only a blocking method");
    in(outer, body);
    service.transaction(() -> in(outer, body));
    service.transaction(
        () -> {
          service.blocking(() -> {});
          in(outer, body);
        });
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aFuturesBodyCanReenterUntilItReturns(Form inner) {
    CompletableFuture<String> result =
        service.stage(
            () -> {
              assertThat(tokenIn(inner)).isEqualTo(CurrentHold.get().fencingToken());
              return work;
            });
    assertThat(service.unlessBusy(() -> "ran")).isNull();
    assertThat(mutex.asLock().tryLock()).isFalse();
    work.complete("done");
    assertThat(result.join()).isEqualTo("done");
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionCannotReenterBesideItsUnfinishedWork(Form later) {
    service.transaction(
        () -> {
          CompletableFuture<String> result = service.stage(() -> work);
          assertRefused(later);
          work.complete("done");
          result.join();

          CompletableFuture<String> more = new CompletableFuture<>();
          result = service.mono(() -> Mono.fromFuture(more)).toFuture();
          assertRefused(later);
          more.complete("done");
          result.join();
          assertThat(tokenIn(later)).isEqualTo(app.inspect("a").token());
        });
    assertThat(app.held()).isEmpty();
  }

  void assertRefused(Form form) {
    assertThatThrownBy(() -> in(form, hold -> fail("ran")))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void workThatOutlivesItsTransactionIsNoLongerTheThreads() {
    service.transaction(() -> assertThat(service.stage(() -> work)).isNotDone());
    assertThat(service.unlessBusy(() -> "ran")).isNull();
    work.complete("done");
    eventually(() -> app.held().isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void aPublisherQueuesBehindTheThreadThatSubscribes(Form outer) {
    Mono<Long> token = service.mono(() -> Mono.just(CurrentHold.get().fencingToken()));
    CompletableFuture<Long> next = new CompletableFuture<>();
    AtomicReference<Long> first = new AtomicReference<>();
    in(
        outer,
        hold -> {
          first.set(hold.fencingToken());
          token.subscribe(next::complete, next::completeExceptionally);
          eventually(() -> app.inspect("a").waiters() == 1);
          assertThat(next).isNotDone();
          assertThatThrownBy(service.impatientMono()::block)
              .isInstanceOf(MutexTimeoutException.class)
              .hasMessageContaining("had the lock itself");
        });
    assertThat(next.join()).isGreaterThan(first.get());
  }

  @ParameterizedTest
  @EnumSource
  void inATransactionSuchAPublisherIsRefused(Form outer) {
    service.transaction(
        () ->
            in(
                outer,
                hold ->
                    assertThatThrownBy(service.mono(() -> fail("ran"))::block)
                        .hasMessageContaining("Only a blocking method")));
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aPublishersBodyCannotReenter() {
    assertThatThrownBy(service.mono(() -> Mono.just(service.unlessBusy(() -> "ran")))::block)
        .hasMessageContaining("would wait for itself");
  }

  @Test
  void anUndeclaredFutureIsRefusedTooButKeepsTheLock() {
    service.blocking(
        () -> {
          assertThatThrownBy(() -> service.unlessBusy(() -> work))
              .hasMessageContaining("Only a blocking method");
          assertRefused(Form.ANNOTATION);
        });
    assertThat(app.held()).containsExactly("a");
    work.complete("done");
    eventually(() -> app.held().isEmpty());
  }

  @Test
  void anUndeclaredPublisherIsRefusedToo() {
    service.blocking(
        () ->
            assertThatThrownBy(() -> service.unlessBusy(() -> Mono.just("")))
                .hasMessageContaining("Only a blocking method"));
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aDecoratedMutexLocksButCannotBeReentered() {
    MutexClient decorated = mock(MutexClient.class);
    doAnswer(call -> mock(Mutex.class, delegatesTo(mutex))).when(decorated).mutex(any(), any());
    Application.runner()
        .withBean(MutexClient.class, () -> decorated)
        .withUserConfiguration(
            TransactionTest.Database.class, TransactionTest.UsualOrder.class, Service.class)
        .run(
            context -> {
              Service other = context.getBean(Service.class);
              Runnable nested =
                  () ->
                      assertThatThrownBy(() -> other.blocking(() -> fail("ran")))
                          .hasMessageContaining("would wait for itself");
              other.blocking(nested);
              other.transaction(
                  () -> {
                    other.blocking(nested);
                    assertThat(other.unlessBusy(app::held)).containsExactly("a");
                  });
              assertThat(other.mono(() -> Mono.just(app.held())).block()).containsExactly("a");
              assertThat(app.held()).isEmpty();
            });
  }
}
