package io.dmutex.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class ReactiveTransactionTest {
  /** Spring's own workflow, over a journal of each step and the locks held at it. */
  @EnableTransactionManagement
  static class Journal extends AbstractReactiveTransactionManager {
    final List<String> steps = new CopyOnWriteArrayList<>();
    final MutexClient client;
    volatile Mono<Void> commitDelay = Mono.empty();

    Journal(MutexClient client) {
      this.client = client;
    }

    Mono<Void> note(String step) {
      return Mono.fromRunnable(() -> steps.add(step + " " + client.admin().list("", 9).size()));
    }

    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager current) {
      return new Object();
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager current,
        Object transaction,
        TransactionDefinition definition) {
      return note("begin");
    }

    @Override
    protected Mono<Void> doCommit(
        TransactionSynchronizationManager current, GenericReactiveTransaction status) {
      return commitDelay.then(note("commit"));
    }

    @Override
    protected Mono<Void> doRollback(
        TransactionSynchronizationManager current, GenericReactiveTransaction status) {
      return note("rollback");
    }
  }

  static class Service {
    @WithMutex("a")
    @Transactional
    public Mono<Void> both(Mono<Void> body) {
      return body;
    }

    @WithMutex("a")
    public Mono<Void> locked() {
      return Mono.empty();
    }

    @Transactional
    public Mono<Void> transaction(Mono<Void> body) {
      return body;
    }
  }

  @AutoClose final Application app = new Application(Journal.class, Service.class);
  final Service service = app.bean(Service.class);
  final List<String> steps = app.bean(Journal.class).steps;
  final Mono<Void> loss = Mono.fromRunnable(() -> app.breakHold("a"));

  @Test
  void theOrderIsLockBeginCommitUnlock() {
    service.both(Mono.empty()).block();
    assertThat(steps).containsExactly("begin 1", "commit 1");
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aCancellationDuringTheCommitLeavesTheLockUntilItsEnd() throws Exception {
    CompletableFuture<Void> committing = new CompletableFuture<>();
    CompletableFuture<Void> committed = new CompletableFuture<>();
    app.bean(Journal.class).commitDelay =
        Mono.fromFuture(committed).doOnSubscribe(subscription -> committing.complete(null));
    Disposable subscription = service.both(Mono.empty()).subscribe();
    committing.get();

    subscription.dispose();
    committed.complete(null);

    Application.eventually(() -> steps.size() == 2 && app.held().isEmpty());
    assertThat(steps).containsExactly("begin 1", "commit 1");
  }

  @Test
  void aLossRollsTheMethodsOwnTransactionBack() {
    assertThatThrownBy(service.both(loss)::block).isInstanceOf(MutexLostException.class);
    Application.eventually(() -> steps.size() == 2);
    assertThat(steps).containsExactly("begin 1", "rollback 0");
  }

  @Test
  void aCallersTransactionKeepsAndReusesTheLock() {
    service.transaction(service.locked().then(service.locked())).block();
    assertThat(steps).containsExactly("begin 0", "commit 1");
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aLossRollsTheCallersTransactionBack() {
    assertThatThrownBy(service.transaction(service.locked().then(loss))::block)
        .isInstanceOf(MutexLostException.class);
    assertThat(steps).containsExactly("begin 0", "rollback 0");
  }
}
