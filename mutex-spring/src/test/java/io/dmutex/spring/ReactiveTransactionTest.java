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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class ReactiveTransactionTest {
  /** Spring's own workflow, over a journal of each step and the locks held at it. */
  static class Journal extends AbstractReactiveTransactionManager {
    final List<String> steps;
    final MutexClient client;
    volatile Mono<Void> commitDelay = Mono.empty();
    volatile Mono<Void> rollbackDelay = Mono.empty();

    Journal(MutexClient client, List<String> steps) {
      this.steps = steps;
      this.client = client;
    }

    Mono<Void> note(String step) {
      return Mono.fromRunnable(() -> steps.add(step + " " + client.admin().list("", 9).size()));
    }

    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager current) {
      return current.hasResource(this);
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
      return (Boolean) transaction;
    }

    @Override
    protected Mono<Object> doSuspend(
        TransactionSynchronizationManager current, Object transaction) {
      return Mono.just(current.unbindResource(this));
    }

    @Override
    protected Mono<Void> doResume(
        TransactionSynchronizationManager current, Object transaction, Object connection) {
      return Mono.fromRunnable(() -> current.bindResource(this, connection));
    }

    @Override
    protected Mono<Void> doCleanupAfterCompletion(
        TransactionSynchronizationManager current, Object transaction) {
      return Mono.fromRunnable(() -> current.unbindResource(this));
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager current,
        Object transaction,
        TransactionDefinition definition) {
      current.bindResource(this, new Object());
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
      return rollbackDelay.then(note("rollback"));
    }
  }

  @EnableTransactionManagement(proxyTargetClass = true)
  static class Managers {
    final List<String> steps = new CopyOnWriteArrayList<>();

    @Bean
    @Primary
    Journal first(MutexClient client) {
      return new Journal(client, steps);
    }

    @Bean
    Journal second(MutexClient client) {
      return new Journal(client, steps);
    }

    @Bean
    TransactionalOperator operator(ReactiveTransactionManager manager) {
      return TransactionalOperator.create(manager);
    }
  }

  static class Service {
    @WithMutex("a")
    public Mono<Void> around(Mono<Void> body) {
      return body;
    }

    @Transactional("second")
    public Mono<Void> secondManager(Mono<Void> body) {
      return body;
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public Mono<Void> newTransaction(Mono<Void> body) {
      return body;
    }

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

  @AutoClose final Application app = new Application(Managers.class, Service.class);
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
    // The rollback may come before or after the lost lock has passed on.
    assertThat(String.join(", ", steps)).startsWith("begin 1, rollback");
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

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLockOutlastsASecondManagersTransaction(boolean byOperator) {
    Mono<Void> inner = service.secondManager(service.locked());
    (byOperator
            ? app.bean(TransactionalOperator.class).transactional(inner)
            : service.transaction(inner))
        .block();
    assertThat(steps).containsExactly("begin 0", "begin 0", "commit 1", "commit 1");
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aSuspendedTransactionDoesNotKeepALaterOnesLock() {
    service.transaction(service.newTransaction(service.locked())).block();
    assertThat(steps).containsExactly("begin 0", "begin 0", "commit 1", "commit 0");
  }

  @Test
  void aNewTransactionCannotWaitForTheOneItSuspended() {
    Mono<Void> both = service.locked().then(service.newTransaction(service.locked()));
    assertThatThrownBy(service.transaction(both)::block)
        .hasMessageContaining("would wait for itself");
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aCancelledCallersTransactionRollsBackOnlyAfterTheBody() throws Exception {
    CompletableFuture<Void> work = new CompletableFuture<>();
    Mono<Void> body = Mono.fromFuture(work).then(app.bean(Journal.class).note("write"));
    Disposable caller = service.transaction(service.around(body)).subscribe();
    Application.eventually(() -> work.getNumberOfDependents() > 0);

    caller.dispose();
    assertThat(app.staysHeld("a")).isTrue();
    work.complete(null);

    Application.eventually(() -> steps.size() == 3 && app.held().isEmpty());
    assertThat(steps).containsExactly("begin 0", "write 1", "rollback 1");
  }

  @Test
  void aCancellationAmidNestedTransactionsLeavesNoLock() {
    CompletableFuture<Void> reached = new CompletableFuture<>();
    Mono<Void> stuck = Mono.<Void>never().doOnSubscribe(subscription -> reached.complete(null));
    app.context.getBean("second", Journal.class).rollbackDelay = Mono.never();
    Disposable caller =
        service.transaction(service.secondManager(service.locked().then(stuck))).subscribe();
    reached.join();
    caller.dispose();
    Application.eventually(() -> app.held().isEmpty());
  }
}
