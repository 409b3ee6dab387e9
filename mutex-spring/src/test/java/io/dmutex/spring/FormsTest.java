package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/**
 * Shared holds and permits. A wait of ten minutes would outlast a test, so refusals are at once.
 */
class FormsTest {
  static class Index {
    @WithMutex(value = "index", shared = true, maxWait = "10m")
    public <T> T read(Supplier<T> body) {
      return body.get();
    }

    @WithMutex(value = "index", maxWait = "10m")
    public <T> T write(Supplier<T> body) {
      return body.get();
    }

    @WithMutex(value = "index", skipIfBusy = true)
    public void writeIfFree() {}

    @WithMutex(value = "index", shared = true)
    public CompletableFuture<String> readLater(CompletableFuture<String> work) {
      return work;
    }

    @WithMutex(value = "index", shared = true)
    public Mono<String> readReactively(Mono<String> work) {
      return work;
    }

    @WithMutex(value = "index", maxWait = "10m")
    public Mono<String> writeReactively() {
      return Mono.just("written");
    }

    @WithMutex(value = "#{#names}", shared = true)
    public void readAll(List<String> names, Runnable body) {
      body.run();
    }

    @WithMutex(value = "#{#names}", permits = "${partner.permits: 2}", skipIfBusy = true)
    public <T> Optional<T> call(List<String> names, Supplier<T> body) {
      return Optional.of(body.get());
    }

    @Transactional
    public <T> T transaction(Supplier<T> body) {
      return body.get();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public <T> T newTransaction(Supplier<T> body) {
      return body.get();
    }
  }

  static final List<String> PARTNER = List.of("partner");

  @AutoClose
  final Application app =
      new Application(
          TransactionTest.Database.class, TransactionTest.UsualOrder.class, Index.class);

  final Index index = app.bean(Index.class);

  static long token() {
    return CurrentHold.get().fencingToken();
  }

  List<MutexInfo> holders(String name) {
    return app.rival.admin().holders(name);
  }

  @Test
  void readersRunTogetherAndAWriterWaitsForThem() throws Exception {
    Hold other = app.rival.mutex("index").shared().acquire();
    assertThat(index.read(() -> holders("index"))).hasSize(2).allMatch(MutexInfo::isShared);
    var writer =
        CompletableFuture.supplyAsync(() -> index.write(() -> holders("index")), OWN_THREAD);
    eventually(() -> app.inspect("index").waiters() == 1);
    other.close();
    assertThat(writer.join()).hasSize(1).noneMatch(MutexInfo::isShared);
  }

  @Test
  void aReaderMayTakeSeveralNames() {
    index.readAll(
        List.of("a", "b"),
        () -> assertThat(app.rival.admin().list("", 9)).hasSize(2).allMatch(MutexInfo::isShared));
  }

  @Test
  void onlyAsManyRunAsThereArePermits() throws Exception {
    try (Hold first = app.rival.semaphore("partner", 2).acquire()) {
      assertThat(index.call(PARTNER, () -> holders("partner")).orElseThrow())
          .hasSize(2)
          .allSatisfy(holder -> assertThat(holder.permits()).hasValue(2));
      try (Hold second = app.rival.semaphore("partner", 2).acquire()) {
        assertThat(index.call(PARTNER, () -> "ran")).isEmpty();
      }
    }
  }

  @Test
  void aNestedCallTakesNoSecondPermit() {
    index.call(
        PARTNER,
        () -> assertThat(index.call(PARTNER, () -> holders("partner").size())).hasValue(1));
  }

  @Test
  void aPermitIsForOneName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> index.call(List.of("a", "b"), () -> "ran"))
        .withMessageContaining("a semaphore has one name");
  }

  @Test
  void aWriterAndAReaderMayReadAgainEvenWhileAWriterWaits() {
    index.write(() -> assertThat(index.read(FormsTest::token)).isEqualTo(token()));
    index.read(
        () -> {
          var writer = CompletableFuture.supplyAsync(() -> index.write(() -> ""), OWN_THREAD);
          eventually(() -> app.inspect("index").waiters() == 1);
          assertThat(index.read(FormsTest::token)).isEqualTo(token());
          return assertThat(writer).isNotDone();
        });
  }

  @Test
  void aReaderThatWantsToWriteFailsAtOnceAndIsNotSkipped() {
    index.read(
        () -> {
          assertThatIllegalStateException()
              .isThrownBy(() -> index.write(() -> "ran"))
              .withMessageContaining("wait for itself");
          assertThatIllegalStateException().isThrownBy(index::writeIfFree);
          return assertThat(CurrentHold.get().isValid()).isTrue();
        });
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aTransactionThatHasReadCannotWriteUnderItsSharedHold() {
    index.transaction(
        () -> {
          index.read(() -> "");
          assertThat(app.inspect("index").isShared()).isTrue();
          assertThatIllegalStateException()
              .isThrownBy(index.writeReactively()::block)
              .withMessageContaining("Index.writeReactively");
          return assertThatIllegalStateException()
              .isThrownBy(() -> index.write(() -> "ran"))
              .withMessageContaining("Index.write");
        });
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aTransactionThatHasTheLockAloneReadsAndWritesInAnyOrder() {
    Supplier<?> readThenWrite =
        () -> assertThat(index.read(FormsTest::token)).isEqualTo(index.write(FormsTest::token));
    index.transaction(
        () -> {
          index.write(() -> "");
          return readThenWrite.get();
        });
    index.write(() -> index.transaction(readThenWrite));
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aNewTransactionMayReadWhatTheSuspendedOneReadsButNotWrite() {
    index.transaction(
        () -> {
          long first = index.read(FormsTest::token);
          assertThat(index.newTransaction(() -> index.read(FormsTest::token))).isEqualTo(first);
          assertThatIllegalStateException()
              .isThrownBy(() -> index.newTransaction(() -> index.write(() -> "ran")));
          return assertThat(app.held()).containsExactly("index");
        });
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aTransactionWhoseSharedHoldIsLostDoesNotCommit() {
    assertThatThrownBy(
            () ->
                index.transaction(
                    () -> {
                      index.read(() -> "");
                      app.breakHold("index");
                      return "";
                    }))
        .isInstanceOf(MutexLostException.class);
  }

  @Test
  void eachFutureAndPublisherHasASharedHoldOfItsOwnUntilItEnds() {
    CompletableFuture<String> work = new CompletableFuture<>();
    var results =
        List.of(
            index.readLater(work),
            index.readLater(work),
            index.readReactively(Mono.fromFuture(work)).toFuture());
    eventually(() -> holders("index").size() == 3);
    work.complete("done");
    assertThat(results).map(CompletableFuture::join).containsOnly("done");
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aReadingPublisherThatWantsToWriteFailsAtOnce() {
    assertThatIllegalStateException()
        .isThrownBy(index.readReactively(index.writeReactively())::block)
        .withMessageContaining("wait for itself");
  }
}
