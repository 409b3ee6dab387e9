package io.dmutex.spring;

import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.MutexLostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class TransactionTest {
  static class Database {
    @Bean
    DataSource dataSource() {
      DataSource database =
          new EmbeddedDatabaseBuilder()
              .setType(EmbeddedDatabaseType.H2)
              .generateUniqueName(true)
              .build();
      new JdbcTemplate(database).execute("create table counter(n int) as select 0");
      return database;
    }

    @Bean
    DataSourceTransactionManager transactionManager(DataSource database) {
      return new DataSourceTransactionManager(database);
    }
  }

  @EnableTransactionManagement
  static class UsualOrder {}

  @EnableTransactionManagement(order = -5)
  static class TransactionsFirst {}

  static class Service {
    @WithMutex("a")
    @Transactional
    public void both(Runnable body) {
      body.run();
    }

    @WithMutex("#{#names}")
    public <T> T locked(List<String> names, Supplier<T> body) {
      return body.get();
    }

    @WithMutex("a")
    public CompletableFuture<String> stage(Supplier<CompletableFuture<String>> body) {
      return body.get();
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

  static final List<String> A = List.of("a");

  @AutoClose
  final Application app = new Application(Database.class, UsualOrder.class, Service.class);

  final Service service = app.bean(Service.class);
  final JdbcTemplate jdbc = new JdbcTemplate(app.bean(DataSource.class));

  int count() {
    return jdbc.queryForObject("select n from counter", Integer.class);
  }

  int increment() {
    return jdbc.update("update counter set n = ?", count() + 1);
  }

  @ParameterizedTest
  @ValueSource(classes = {UsualOrder.class, TransactionsFirst.class})
  void theOrderIsLockBeginCommitUnlock(Class<?> order) {
    try (Application other = new Application(Database.class, order, Service.class)) {
      List<String> steps = new ArrayList<>();
      other
          .bean(DataSourceTransactionManager.class)
          .addListener(
              new TransactionExecutionListener() {
                @Override
                public void beforeBegin(TransactionExecution transaction) {
                  steps.add("begin " + other.held());
                }

                @Override
                public void afterCommit(TransactionExecution transaction, Throwable failure) {
                  steps.add("commit " + other.held());
                }
              });
      other.bean(Service.class).both(() -> {});
      assertThat(steps).containsExactly("begin [a]", "commit [a]");
      assertThat(other.held()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void concurrentIncrementsAddUp(boolean inCallersTransaction) throws Exception {
    Runnable once =
        inCallersTransaction
            ? () ->
                service.transaction(
                    () -> {
                      service.locked(A, this::increment);
                      LockSupport.parkNanos(1_000_000);
                    })
            : () -> service.both(this::increment);
    ExecutorService pool = Executors.newFixedThreadPool(8);
    Callable<Object> task = Executors.callable(once);
    for (Future<Object> done : pool.invokeAll(Collections.nCopies(200, task))) {
      done.get();
    }
    pool.shutdown();
    assertThat(count()).isEqualTo(200);
  }

  @Test
  void aCallersTransactionKeepsTheLockUntilItRollsBack() {
    assertThatThrownBy(
            () ->
                service.transaction(
                    () -> {
                      service.locked(A, this::increment);
                      assertThat(app.held()).isEqualTo(A);
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aLossDuringAnotherListenerStillRollsBack() {
    TransactionSynchronization slowListener =
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            app.breakHold("a");
          }
        };
    Runnable body =
        () -> {
          increment();
          TransactionSynchronizationManager.registerSynchronization(slowListener);
        };
    assertThatThrownBy(() -> service.both(body)).isInstanceOf(MutexLostException.class);
    assertThat(count()).isZero();
  }

  @Test
  void laterCallsInTheTransactionUseTheKeptHold() {
    service.transaction(
        () -> {
          long a = service.locked(A, () -> CurrentHold.get().fencingToken());
          long b =
              service.locked(
                  List.of("a", "b", "c"),
                  () -> {
                    assertThat(CurrentHold.get().fencingToken("a")).isEqualTo(a);
                    return CurrentHold.get().fencingToken("b");
                  });
          assertThat(service.locked(List.of("b"), () -> CurrentHold.get().fencingToken()))
              .isEqualTo(b);
          assertThat(app.held()).containsExactly("a", "b", "c");
        });
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aLossRollsTheMethodsOwnTransactionBack() {
    assertThatThrownBy(
            () ->
                service.both(
                    () -> {
                      increment();
                      app.breakHold("a");
                    }))
        .isInstanceOf(MutexLostException.class);
    assertThat(count()).isZero();
  }

  @Test
  void aLossRollsBackATransactionThatTheBodyBegan() {
    assertThatThrownBy(
            () ->
                service.locked(
                    A,
                    () -> {
                      service.transaction(
                          () -> {
                            increment();
                            app.breakHold("a");
                          });
                      return fail("committed");
                    }))
        .isInstanceOf(MutexLostException.class);
    assertThat(count()).isZero();
  }

  @Test
  void aLossAfterTheMethodRollsTheCallersTransactionBack() {
    assertThatThrownBy(
            () ->
                service.transaction(
                    () -> {
                      service.locked(A, this::increment);
                      app.breakHold("a");
                    }))
        .isInstanceOf(MutexLostException.class);
    assertThat(count()).isZero();
  }

  @Test
  void catchingTheLossDoesNotSaveTheTransaction() {
    Runnable swallow =
        () ->
            assertThatThrownBy(
                    () ->
                        service.locked(
                            A,
                            () -> {
                              app.breakHold("a");
                              return increment();
                            }))
                .isInstanceOf(MutexLostException.class);
    assertThatThrownBy(() -> service.transaction(swallow)).isInstanceOf(MutexLostException.class);
    assertThat(count()).isZero();
  }

  @Test
  void aNewTransactionCannotWaitForTheOneItSuspended() {
    service.transaction(
        () -> {
          service.locked(A, this::increment);
          assertThatThrownBy(
                  () -> service.newTransaction(() -> service.locked(A, () -> fail("ran"))))
              .hasMessageContaining("would wait for itself");
          service.locked(A, this::increment);
        });
    assertThat(count()).isEqualTo(2);
  }

  @Test
  void aListenerAfterTheCommitCanLockAgain() {
    service.transaction(
        () -> {
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                  service.locked(
                      A,
                      () -> {
                        service.newTransaction(() -> increment());
                        return null;
                      });
                }
              });
          service.locked(A, this::increment);
        });
    assertThat(count()).isEqualTo(2);
  }

  @Test
  void aStageInATransactionHoldsUntilBothHaveEnded() {
    CompletableFuture<String> work = new CompletableFuture<>();
    service.transaction(
        () ->
            service.stage(
                () -> {
                  increment();
                  return work;
                }));
    assertThat(count()).isOne();
    assertThat(app.held()).isEqualTo(A);
    work.complete("done");
    eventually(() -> app.held().isEmpty());
    service.transaction(
        () -> {
          service.stage(() -> work).join();
          assertThat(app.held()).isEqualTo(A);
        });
    assertThat(app.held()).isEmpty();
  }
}
