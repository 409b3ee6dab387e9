package io.dmutex.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** The manual's table, for managers with and without synchronization and for two at once. */
class TransactionManagersTest {
  /** Notes how many locks are held at each commit and rollback. */
  static class Manager extends DataSourceTransactionManager {
    final List<String> steps;
    final MutexClient client;

    Manager(int synchronization, List<String> steps, MutexClient client) {
      super(new DriverManagerDataSource("jdbc:h2:mem:"));
      setTransactionSynchronization(synchronization);
      this.steps = steps;
      this.client = client;
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
      steps.add("commit " + client.admin().list("", 9).size());
      super.doCommit(status);
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
      steps.add("rollback " + client.admin().list("", 9).size());
      super.doRollback(status);
    }
  }

  static class Managers {
    final List<String> steps = new ArrayList<>();

    @Bean
    Manager database(MutexClient client) {
      return new Manager(Manager.SYNCHRONIZATION_ALWAYS, steps, client);
    }

    @Bean
    Manager archive(MutexClient client) {
      return database(client);
    }

    /** As the managers of JMS, Kafka, Rabbit and Pulsar are set up. */
    @Bean
    Manager broker(MutexClient client) {
      return new Manager(Manager.SYNCHRONIZATION_NEVER, steps, client);
    }
  }

  static class FixedListeners {
    @Bean
    Manager fixed(Managers managers, MutexClient client) {
      Manager manager = managers.broker(client);
      manager.setTransactionExecutionListeners(
          List.of(
              new TransactionExecutionListener() {
                @Override
                public void afterCommit(TransactionExecution transaction, Throwable failure) {
                  throw new ArithmeticException();
                }
              }));
      return manager;
    }
  }

  static class Service {
    @WithMutex(value = "a", maxWait = "1s")
    public void locked(Runnable body) {
      body.run();
    }
  }

  @AutoClose final Application app = new Application(Managers.class, Service.class);
  final Service service = app.bean(Service.class);
  final List<String> steps = app.bean(Managers.class).steps;

  void lock() {
    service.locked(() -> {});
  }

  void in(String manager, Runnable body) {
    in(manager, PROPAGATION_REQUIRED, body);
  }

  void in(String manager, int propagation, Runnable body) {
    in(app.context.getBean(manager, Manager.class), propagation, body);
  }

  static void in(PlatformTransactionManager manager, int propagation, Runnable body) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(status -> body.run());
  }

  @ParameterizedTest
  @ValueSource(strings = {"database", "broker"})
  void aCallersTransactionKeepsAndReusesTheLock(String manager) {
    in(
        manager,
        () -> {
          lock();
          lock();
        });
    assertThat(steps).containsExactly("commit 1");
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"database", "broker"})
  void aLossRollsBack(String manager) {
    assertThatThrownBy(() -> service.locked(() -> in(manager, () -> app.breakHold("a"))))
        .isInstanceOf(MutexLostException.class);
    assertThatThrownBy(
            () ->
                in(
                    manager,
                    () -> {
                      lock();
                      app.breakHold("a");
                    }))
        .isInstanceOf(MutexLostException.class);
    assertThat(steps).containsExactly("rollback 0", "rollback 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"database", "broker"})
  void aNewTransactionCannotWaitForTheOneItSuspended(String manager) {
    in(
        manager,
        () -> {
          lock();
          assertThatThrownBy(
                  () ->
                      in(
                          manager,
                          PROPAGATION_REQUIRES_NEW,
                          () -> service.locked(() -> fail("ran"))))
              .hasMessageContaining("would wait for itself");
        });
    assertThat(steps).containsExactly("rollback 1", "commit 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"database", "broker"})
  void aSuspendedTransactionDoesNotKeepALaterOnesLock(String manager) {
    in(manager, () -> in(manager, PROPAGATION_REQUIRES_NEW, this::lock));
    assertThat(steps).containsExactly("commit 1", "commit 0");
  }

  @Test
  void aTransactionThatIsSetAsideKeepsNoLock() {
    in("database", () -> in("database", PROPAGATION_NOT_SUPPORTED, this::lock));
    assertThat(steps).containsExactly("commit 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"database", "broker"})
  void aSavepointDoesNotEndTheHold(String manager) {
    in(manager, () -> in(manager, PROPAGATION_NESTED, this::lock));
    assertThat(steps).containsExactly("commit 1");
  }

  @ParameterizedTest
  @CsvSource({"database, archive", "database, broker", "broker, database"})
  void theOutermostOfTwoManagersKeepsTheLock(String outer, String inner) {
    in(
        outer,
        () -> {
          in(inner, this::lock);
          assertThat(app.held()).containsExactly("a");
          in(inner, this::lock);
        });
    assertThat(steps).containsExactly("commit 1", "commit 1", "commit 1");
    assertThat(app.held()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"database, archive", "database, broker", "broker, database"})
  void aLossRollsBackTheInnerAndTheOuter(String outer, String inner) {
    Runnable lose =
        () -> {
          lock();
          app.breakHold("a");
        };
    Runnable swallow =
        () -> assertThatThrownBy(() -> in(inner, lose)).isInstanceOf(MutexLostException.class);
    assertThatThrownBy(() -> in(outer, swallow)).isInstanceOf(MutexLostException.class);
    assertThat(steps).containsExactly("rollback 0", "rollback 0");
  }

  @Test
  void aManagerThatIsNoBeanIsFollowedByItsSynchronization() {
    Manager own = app.bean(Managers.class).database(app.rival);
    in(own, PROPAGATION_REQUIRED, this::lock);
    assertThatThrownBy(
            () ->
                in(
                    own,
                    PROPAGATION_REQUIRED,
                    () -> {
                      lock();
                      app.breakHold("a");
                    }))
        .isInstanceOf(MutexLostException.class);
    assertThat(steps).containsExactly("commit 1", "rollback 0");
  }

  @Test
  void theApplicationsListenersMayBeImmutableAndMayThrow() {
    try (Application other = new Application(Managers.class, FixedListeners.class, Service.class)) {
      Manager fixed = other.context.getBean("fixed", Manager.class);
      assertThatThrownBy(
              () ->
                  in(fixed, PROPAGATION_REQUIRED, () -> other.bean(Service.class).locked(() -> {})))
          .isInstanceOf(ArithmeticException.class);
      assertThat(fixed.steps).containsExactly("commit 1");
      assertThat(other.held()).isEmpty();
    }
  }
}
