package io.dmutex.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.MutexClient;
import io.dmutex.testkit.process.ChildJvm;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Two JVMs on PostgreSQL sell 700 widgets to 1,000 customers, while one freezes and then dies. */
@Timeout(600)
class TwoReplicasTest {
  static final int ORDERS = 1_000;
  static final long STOCK = 700;
  static final Duration LEASE = Duration.ofSeconds(2);

  @AutoClose static PostgresServer postgres;
  @AutoClose static RedisServer redis;

  final ExecutorService customers = Executors.newFixedThreadPool(32);
  final List<ChildJvm> replicas = new ArrayList<>();
  final AtomicInteger answered = new AtomicInteger();
  final AtomicInteger promised = new AtomicInteger();
  final AtomicInteger retried = new AtomicInteger();
  @AutoClose MutexClient observer;

  @BeforeAll
  static void startServers() {
    postgres = PostgresServer.startLocal();
    redis = RedisServer.startLocal();
  }

  @AfterEach
  void stop() {
    customers.shutdownNow();
    replicas.forEach(ChildJvm::close);
  }

  @Test
  void noUpdateIsLostAndNothingIsOversold() throws Exception {
    observer = MutexClient.connect(redis.uri() + "?timeout=60s");
    JdbcClient db =
        sell("locked", "--dmutex.uri=" + redis.uri() + "?lease=" + LEASE, this::victimHolds);
    assertThat(retried).hasPositiveValue();
    assertBooksBalance(db);
  }

  @Test
  void norOnPostgresAlone() throws Exception {
    observer = MutexClient.connect(postgres.uri() + "?timeout=60s");
    JdbcClient db = sell("alone", "--dmutex.lease=" + LEASE, this::victimHolds);
    assertThat(retried).hasPositiveValue();
    assertBooksBalance(db);
  }

  @Test
  void withoutTheLockTheSameRunOversells() throws Exception {
    JdbcClient db = sell("unlocked", Replica.NO_LOCK, () -> true);
    assertThatThrownBy(() -> assertBooksBalance(db)).hasMessageContaining("sold plus left");
    assertThat(promised).hasValueGreaterThan((int) STOCK);
  }

  void assertBooksBalance(JdbcClient db) {
    long sold = number(db, "select sum(quantity) from orders where status = 'PLACED'");
    assertThat(number(db, "select count(*) from orders")).isEqualTo(ORDERS);
    assertThat(sold + number(db, "select quantity from stock"))
        .as("sold plus left")
        .isEqualTo(STOCK);
    assertThat(sold).isEqualTo(STOCK).isEqualTo(promised.get());
  }

  JdbcClient sell(String schema, String locking, BooleanSupplier worstMoment) throws Exception {
    postgres.sql("create schema " + schema);
    String url = postgres.jdbcUrl() + "&currentSchema=" + schema;
    new ResourceDatabasePopulator(new ClassPathResource("schema.sql"))
        .execute(new DriverManagerDataSource(url));
    for (int i = 0; i < 2; i++) {
      replicas.add(
          ChildJvm.start(
              Replica.class, locking, "--server.port=0", "--spring.datasource.url=" + url));
    }
    ChildJvm victim = replicas.get(0);
    Http doomed = new Http(Integer.parseInt(victim.await("port:")));
    Http survivor = new Http(Integer.parseInt(replicas.get(1).await("port:")));

    List<Future<?>> orders = new ArrayList<>();
    for (int i = 0; i < ORDERS; i++) {
      String path = "/orders/" + i + "?item=widget&quantity=1";
      Http first = i % 2 == 0 ? doomed : survivor;
      orders.add(customers.submit(() -> order(path, first, survivor)));
    }
    await().pollInterval(Duration.ofMillis(5)).forever().until(() -> answered.get() >= 100);
    victim.freeze();
    while (!worstMoment.getAsBoolean()) {
      assertThat(answered).as("orders answered before the freeze").hasValueLessThan(ORDERS);
      victim.resume();
      victim.freeze();
    }
    Thread.sleep(LEASE.multipliedBy(3).dividedBy(2).toMillis());
    assertThat(observer != null && victimHolds()).isFalse();
    victim.kill();
    for (Future<?> order : orders) {
      order.get();
    }
    return JdbcClient.create(new DriverManagerDataSource(url));
  }

  /** Asks again, with the same id, until it has an answer. */
  Void order(String path, Http first, Http survivor) throws InterruptedException {
    for (Http replica = first; ; replica = survivor) {
      try {
        HttpResponse<String> answer = replica.send("PUT", path);
        if (answer.statusCode() != 503) {
          answered.incrementAndGet();
          assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
          promised.addAndGet(answer.body().contains("PLACED") ? 1 : 0);
          return null;
        }
      } catch (IOException killed) {
        assertThat(replicas.get(1).isAlive()).as(replicas.get(1)::output).isTrue();
      }
      retried.incrementAndGet();
    }
  }

  boolean victimHolds() {
    return observer
        .admin()
        .inspect("stock:widget")
        .filter(held -> held.pid() == replicas.get(0).pid())
        .isPresent();
  }

  static long number(JdbcClient db, String query) {
    return db.sql(query).query(Long.class).single();
  }
}
