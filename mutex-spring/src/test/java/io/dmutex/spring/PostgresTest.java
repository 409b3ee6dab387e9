package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static io.dmutex.spring.Application.PATIENCE;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.server.PostgresServer;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.sql.Connection;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Locks in the application's own PostgreSQL, which fence its transactions. */
class PostgresTest {
  /** So long that no renewal can bring the news of a loss before the commit. */
  static final String LONG_LEASE = "dmutex.lease=10m";

  @AutoClose static PostgresServer postgres;

  enum Manager {
    JDBC,
    JPA
  }

  @Entity(name = "counter")
  static class Counter {
    @Id int id;
    int n;
  }

  static class Service {
    @WithMutex("#{#name}")
    public void locked(String name, Runnable body) {
      body.run();
    }

    @WithMutex("#{#name}")
    @Transactional
    public void both(String name, Runnable body) {
      body.run();
    }

    @WithMutex(value = "#{#name}", shared = true)
    @Transactional(readOnly = true)
    public void reading(String name, Runnable body) {
      body.run();
    }

    @WithMutex("#{#name}")
    @Transactional(isolation = Isolation.REPEATABLE_READ)
    public void repeatable(String name, Runnable body) {
      body.run();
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

  static class Leader {
    final CompletableFuture<Runnable> work = new CompletableFuture<>();
    final CompletableFuture<Void> outcome = new CompletableFuture<>();

    CompletableFuture<Void> submit(Runnable body) {
      work.complete(body);
      return outcome;
    }

    @WhileLeader("${election}")
    public void lead() throws Exception {
      Runnable body = work.get();
      if (!outcome.isDone()) {
        outcome.completeAsync(
            () -> {
              body.run();
              return null;
            },
            Runnable::run);
      }
    }
  }

  static class Entities {
    @PersistenceContext EntityManager entities;
  }

  final String name = UUID.randomUUID().toString();

  @AutoClose final MutexClient rival = MutexClient.connect(postgres.uri() + "?timeout=60s");

  ApplicationContext context;
  Service service;

  @BeforeAll
  static void start() {
    postgres = PostgresServer.startLocal();
    postgres.sql("create table counter (id int primary key, n int not null)");
    postgres.sql("create database other");
  }

  @BeforeEach
  void reset() {
    postgres.sql("delete from counter; insert into counter values (1, 0)");
  }

  /** Runs a case in an application that has Boot's own pool, and no word about locks. */
  void with(Manager manager, Case test, String... properties) {
    ApplicationContextRunner runner =
        new ApplicationContextRunner()
            .withConfiguration(
                JpaTest.autoConfigurations(
                    "Aop",
                    "DataSource",
                    manager == Manager.JPA ? "HibernateJpa" : "DataSourceTransactionManager",
                    "Transaction",
                    "Mutex"))
            .withPropertyValues("spring.datasource.url=" + postgres.jdbcUrl())
            .withPropertyValues(properties)
            .withBean(Service.class);
    if (manager == Manager.JPA) {
      runner =
          runner
              .withBean(
                  PersistenceManagedTypes.class,
                  () -> PersistenceManagedTypes.of(Counter.class.getName()))
              .withBean(Entities.class);
    }
    runner.run(
        started -> {
          context = started;
          service = started.getBean(Service.class);
          test.run();
        });
  }

  interface Case {
    void run() throws Exception;
  }

  /** Reads and then writes. With JPA, the write is flushed only as the transaction commits. */
  void increment() {
    Entities jpa = context.getBeanProvider(Entities.class).getIfAvailable();
    if (jpa != null) {
      jpa.entities.find(Counter.class, 1).n++;
    } else {
      JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
      jdbc.update(
          "update counter set n = ?", jdbc.queryForObject("select n from counter", int.class) + 1);
    }
  }

  static int count() {
    return Integer.parseInt(postgres.sql("select n from counter").get(0));
  }

  /** Ends the hold in the server alone. Its client, like one that was paused, does not know yet. */
  void loseUnnoticed() {
    assertThat(
            postgres.sql(
                "delete from dmutex.attempts where name = '%s' returning id".formatted(name)))
        .hasSize(1);
  }

  void incrementAndLose() {
    increment();
    loseUnnoticed();
  }

  /**
   * A new client subscribes in the background, and then asks after all its holds, which would tell
   * it of a loss. Under a long lease, it can hear of a break only once that is over.
   */
  void awaitSubscription() {
    String other = "broken " + name;
    Hold hold = context.getBean(MutexClient.class).mutex(other).acquireAsync(PATIENCE).join();
    rival.admin().breakHold(other, hold.id());
    eventually(() -> !hold.isValid());
  }

  /** Checks that the server refuses the commit, while the client still takes its hold for valid. */
  void assertCannotCommit(Manager manager, Runnable call, String... properties) {
    with(
        manager,
        () -> assertFenceRefuses(call),
        Stream.concat(Stream.of(LONG_LEASE), Stream.of(properties)).toArray(String[]::new));
  }

  void assertFenceRefuses(Runnable call) {
    awaitSubscription();
    assertThatThrownBy(call::run)
        .isInstanceOf(MutexLostException.class)
        .hasMessageContaining("not in force in this transaction");
    assertThat(count()).isZero();
  }

  /** Runs once, after the starter's own last step before a commit. */
  void pauseBeforeTheCommit(Runnable pause) {
    AtomicBoolean first = new AtomicBoolean(true);
    context
        .getBean(ConfigurableTransactionManager.class)
        .addListener(
            new TransactionExecutionListener() {
              @Override
              public void beforeCommit(TransactionExecution transaction) {
                if (first.getAndSet(false)) {
                  pause.run();
                }
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void aHolderThatHasLostItsLockCannotCommit(Manager manager) {
    assertCannotCommit(manager, () -> service.both(name, this::incrementAndLose));
  }

  @ParameterizedTest
  @EnumSource
  void aHolderThatLosesItsLockAfterTheFenceCommitsBeforeItsSuccessorBegins(Manager manager) {
    with(
        manager,
        () -> {
          CompletableFuture<Void> successor = new CompletableFuture<>();
          pauseBeforeTheCommit(
              () -> {
                rival.admin().breakHold(name, CurrentHold.get().id());
                successor.completeAsync(
                    () -> {
                      service.both(name, this::increment);
                      return null;
                    },
                    OWN_THREAD);
                assertThat(successor.copy()).failsWithin(Duration.ofMillis(500));
                assertThat(count()).isZero();
              });
          assertThatThrownBy(() -> service.both(name, this::increment))
              .isInstanceOf(MutexLostException.class);
          successor.join();
          assertThat(count()).isEqualTo(2);
        });
  }

  @Test
  void aHolderThatStallsAfterTheFenceIsRolledBack() {
    with(
        Manager.JDBC,
        () -> {
          pauseBeforeTheCommit(
              () -> {
                rival.admin().breakHold(name, CurrentHold.get().id());
                rival.mutex(name).acquireAsync(PATIENCE).join().close();
              });
          assertThatThrownBy(() -> service.both(name, this::increment))
              .isInstanceOfAny(DataAccessException.class, TransactionException.class);
          assertThat(count()).isZero();
        },
        "dmutex.postgres.fence-timeout=200ms");
  }

  @ParameterizedTest
  @EnumSource
  void aCallersTransactionIsFencedWhenItCommits(Manager manager) {
    assertCannotCommit(
        manager,
        () ->
            service.transaction(
                () -> {
                  service.both(name, this::increment);
                  loseUnnoticed();
                }));
  }

  @ParameterizedTest
  @EnumSource
  void aNewTransactionUnderTheLockIsFencedOnItsOwnConnection(Manager manager) {
    assertCannotCommit(
        manager, () -> service.both(name, () -> service.newTransaction(this::incrementAndLose)));
  }

  @Test
  void theTransactionOfAManagerThatIsNoBeanIsFencedToo() {
    assertCannotCommit(
        Manager.JDBC,
        () ->
            new TransactionTemplate(
                    new DataSourceTransactionManager(context.getBean(DataSource.class)))
                .executeWithoutResult(status -> service.locked(name, this::incrementAndLose)));
  }

  @Test
  void aLeadersTransactionIsFencedToo() {
    Application.runner()
        .withConfiguration(
            JpaTest.autoConfigurations("DataSource", "DataSourceTransactionManager", "Transaction"))
        .withPropertyValues(
            "spring.datasource.url=" + postgres.jdbcUrl(), LONG_LEASE, "election=" + name)
        .withUserConfiguration(Service.class, Leader.class)
        .run(
            started -> {
              context = started;
              awaitSubscription();
              Runnable work =
                  () -> started.getBean(Service.class).transaction(this::incrementAndLose);
              assertThatThrownBy(started.getBean(Leader.class).submit(work)::join)
                  .hasCauseInstanceOf(MutexLostException.class);
            });
    assertThat(count()).isZero();
  }

  @Test
  void aUriToTheSameDatabaseFencesToo() {
    with(
        Manager.JDBC,
        () -> assertFenceRefuses(() -> service.both(name, this::incrementAndLose)),
        "dmutex.uri=" + postgres.uri() + "?lease=10m");
  }

  @Test
  void aTransactionInAnotherDatabaseCommitsWithoutAFence() {
    String other = postgres.jdbcUrl().replace("/postgres?", "/other?");
    with(Manager.JDBC, () -> service.both(name, this::increment), "dmutex.uri=" + other);
    with(Manager.JDBC, () -> service.both(name, this::increment), "dmutex.uri=memory://" + name);
    assertThat(count()).isEqualTo(2);
  }

  @Test
  void anotherManagersCommitDoesNotStartTheTimeLimitOfAnOuterTransaction() {
    var embedded = new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
    with(
        Manager.JDBC,
        () ->
            service.both(
                name,
                () -> {
                  new TransactionTemplate(embedded)
                      .executeWithoutResult(status -> service.locked(name, () -> {}));
                  JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
                  assertThat(
                          jdbc.queryForObject(
                              "show idle_in_transaction_session_timeout", String.class))
                      .isEqualTo("0");
                }));
  }

  @Test
  void aRoleThatMayNotFenceCannotCommit() {
    postgres.sql("create role clerk login password '%s'".formatted(postgres.password()));
    postgres.sql("grant all on counter to clerk");
    with(
        Manager.JDBC,
        () ->
            assertThatThrownBy(() -> service.both(name, this::increment))
                .isInstanceOf(DataAccessException.class)
                .hasMessageContainingAll(
                    "Fencing the transaction", "permission denied for schema dmutex"),
        "dmutex.uri=" + postgres.uri(),
        "spring.datasource.url=" + postgres.jdbcUrl().replace("user=postgres", "user=clerk"));
    assertThat(count()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aReadOnlyTransactionNeedsNoFence(Manager manager) {
    with(
        manager,
        () -> {
          JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
          service.reading(
              name,
              () ->
                  assertThat(jdbc.queryForObject("show transaction_read_only", String.class))
                      .isEqualTo("on"));
        });
  }

  @Test
  void oneThatIsReadOnlyInNameAloneIsFenced() {
    assertCannotCommit(
        Manager.JDBC,
        () -> service.reading(name, this::incrementAndLose),
        "spring.datasource.url=" + postgres.jdbcUrl() + "&readOnlyMode=ignore");
  }

  @Test
  void repeatableReadCommitsAcrossARenewal() {
    String deadline = "select expires from dmutex.attempts where name = '%s'".formatted(name);
    with(
        Manager.JDBC,
        () ->
            service.repeatable(
                name,
                () -> {
                  increment();
                  var atFirst = postgres.sql(deadline);
                  eventually(() -> !postgres.sql(deadline).equals(atFirst));
                }),
        "dmutex.lease=4s");
    assertThat(count()).isOne();
  }

  @Test
  void repeatableReadCannotCommitAfterALoss() {
    with(
        Manager.JDBC,
        () -> {
          awaitSubscription();
          assertThatThrownBy(() -> service.repeatable(name, this::incrementAndLose))
              .isInstanceOf(ConcurrencyFailureException.class);
        },
        LONG_LEASE);
    assertThat(count()).isZero();
  }

  @Test
  void aSnapshotFromBeforeTheGrantCannotCommit() {
    with(
        Manager.JDBC,
        () ->
            assertThatThrownBy(
                    () ->
                        service.repeatable(
                            "outer " + name,
                            () -> {
                              increment();
                              service.both(name, this::increment);
                            }))
                .isInstanceOf(MutexLostException.class)
                .hasMessageContaining("snapshot"));
    assertThat(count()).isZero();
  }

  @Test
  void anApplicationThatExhaustsItsPoolLosesNoHoldAndCanStillLock() {
    with(
        Manager.JDBC,
        () -> {
          MutexClient client = context.getBean(MutexClient.class);
          try (Connection theOnlyOne = context.getBean(DataSource.class).getConnection();
              Hold hold = client.mutex(name).acquire(PATIENCE)) {
            // Not even a new connection of the lock client's may need the pool.
            postgres.sql(
                "select pg_terminate_backend(pid) from pg_stat_activity"
                    + " where backend_type = 'client backend' and pid <> pg_backend_pid()");
            assertThat(rival.mutex(name).tryAcquire(Duration.ofSeconds(5))).isEmpty();
            hold.ensureValid();
            client.mutex("next " + name).acquire(PATIENCE).close();
          }
        },
        "spring.datasource.hikari.maximum-pool-size=1",
        "dmutex.lease=4s");
  }

  @Test
  void theSchemaCanBeNamed() {
    with(Manager.JDBC, () -> service.both(name, this::increment), "dmutex.postgres.schema=locks");
    assertThat(postgres.sql("select locks.schema_version()")).hasSize(1);
    assertThat(count()).isOne();
  }
}
