package io.dmutex.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The service as it starts with no settings: one process on an embedded database. */
class OrderServiceTest {
  @AutoClose
  static final ConfigurableApplicationContext SERVICE =
      SpringApplication.run(
          OrderApplication.class,
          "--server.port=0",
          "--logging.level.root=error",
          "--spring.main.banner-mode=off",
          "--orders.expiry-cron=* * * * * *");

  final Http http =
      new Http(SERVICE.getEnvironment().getProperty("local.server.port", Integer.class));
  final JdbcClient db = SERVICE.getBean(JdbcClient.class);

  String ask(String method, String path) throws Exception {
    return http.send(method, path).body();
  }

  void addStock(String item) {
    db.sql("insert into stock (id, quantity) values (?, 10)").param(item).update();
  }

  long stockOf(String item) {
    return db.sql("select quantity from stock where id = ?").param(item).query(Long.class).single();
  }

  @Test
  void eachStepTakesEffectOnce() throws Exception {
    addStock("lamp");
    assertThat(ask("PUT", "/orders/a?item=lamp&quantity=6")).contains("PLACED");
    assertThat(ask("PUT", "/orders/a?item=lamp&quantity=6")).contains("PLACED");
    assertThat(ask("PUT", "/orders/b?item=lamp&quantity=6")).contains("SOLD_OUT");
    assertThat(ask("DELETE", "/orders/a")).contains("CANCELLED");
    assertThat(ask("DELETE", "/orders/a")).contains("CANCELLED");
    assertThat(ask("POST", "/orders/a/payment")).contains("CANCELLED");
    assertThat(stockOf("lamp")).isEqualTo(10);
  }

  @Test
  void theJobCancelsOnlyUnpaidOrders() throws Exception {
    addStock("desk");
    ask("PUT", "/orders/paid?item=desk&quantity=1");
    ask("PUT", "/orders/unpaid?item=desk&quantity=2");
    assertThat(ask("POST", "/orders/paid/payment")).contains("PAID");
    db.sql("update orders set placed_at = placed_at - interval '1' hour where item = 'desk'")
        .update();
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> ask("GET", "/orders/unpaid").contains("CANCELLED"));
    assertThat(stockOf("desk")).isEqualTo(9);
  }

  @Test
  void oppositeTransfersNeitherDeadlockNorLoseMoney() throws Exception {
    var threads = Executors.newFixedThreadPool(8);
    var transfers =
        IntStream.range(0, 100)
            .mapToObj(i -> i % 2 == 0 ? "from=alice&to=bob&amount=3" : "from=bob&to=alice&amount=1")
            .map(
                query ->
                    threads.submit(() -> http.send("POST", "/transfers?" + query).statusCode()))
            .toList();
    for (var transfer : transfers) {
      assertThat(transfer.get()).isEqualTo(200);
    }
    threads.shutdown();
    http.send("POST", "/transfers?from=bob&to=bob&amount=5");
    assertThat(db.sql("select balance from accounts order by id").query(Long.class).list())
        .containsExactly(900L, 1100L);
  }

  @Test
  void aPausedHoldersWriteMissesOnceItsSuccessorHasStamped() {
    addStock("chair");
    FencedRow paused = FencedRow.stamp(db, "stock", "chair", 1);
    FencedRow successor = FencedRow.stamp(db, "stock", "chair", 2);
    assertThatThrownBy(() -> paused.write("quantity", 0))
        .isInstanceOf(OptimisticLockingFailureException.class);
    assertThatThrownBy(() -> FencedRow.stamp(db, "stock", "chair", 1))
        .isInstanceOf(OptimisticLockingFailureException.class);
    successor.write("quantity", 9);
    assertThat(stockOf("chair")).isEqualTo(9);
  }

  @ParameterizedTest
  @CsvSource({
    "PUT, /orders/x?item=nothing&quantity=1, 404",
    "PUT, /orders/x?item=&quantity=1, 400",
    "PUT, /orders/x?item=widget&quantity=0, 400",
    "POST, /orders/x/payment, 404",
    "POST, /transfers?from=alice&to=bob&amount=99999, 409",
    "DELETE, /actuator/dmutex, 405"
  })
  void refusesWhatItCannotDo(String method, String path, int status) throws Exception {
    assertThat(http.send(method, path).statusCode()).isEqualTo(status);
  }

  @Test
  void theActuatorShowsTheLocks() throws Exception {
    ask("PUT", "/orders/seen?item=widget&quantity=1");
    assertThat(ask("GET", "/actuator/health/dmutex")).contains("\"status\":\"UP\"", "trial lock");
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(
            () -> {
              assertThat(ask("GET", "/actuator/metrics/dmutex.hold")).contains("Orders.place");
              assertThat(ask("GET", "/actuator/dmutex/expire"))
                  .contains("ExpiryJob.cancelUnpaidOrders");
            });
  }
}
