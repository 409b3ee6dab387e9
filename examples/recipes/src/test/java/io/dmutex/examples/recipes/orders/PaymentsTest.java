package io.dmutex.examples.recipes.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.ServerExtension;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.EntityNotFoundException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(ServerExtension.class)
class PaymentsTest {
  @SpringBootApplication
  static class Shop {}

  private static List<ConfigurableApplicationContext> replicas = List.of();

  @BeforeAll
  static void startTwoReplicas(PostgresServer postgres) {
    replicas = List.of(start(postgres), start(postgres));
  }

  @AfterAll
  static void stop() {
    replicas.forEach(ConfigurableApplicationContext::close);
  }

  @Test
  void noPaymentIsLost(PostgresServer postgres) throws Exception {
    place(1, 1000);
    List<Callable<Long>> payments =
        IntStream.range(0, 100).<Callable<Long>>mapToObj(i -> () -> on(i % 2).pay(1, 10)).toList();

    ExecutorService customers = Executors.newFixedThreadPool(8);
    try {
      for (Future<Long> payment : customers.invokeAll(payments)) {
        payment.get();
      }
    } finally {
      customers.shutdown();
    }

    assertThat(postgres.sql("select cents_due from purchase_order where id = 1"))
        .containsExactly("0");
  }

  @Test
  void aBusyOrderDelaysNoOther() throws Exception {
    place(3, 50);
    try (Hold other = replicas.get(0).getBean(MutexClient.class).mutex("order:2").acquire()) {
      assertThat(on(1).pay(3, 20)).isEqualTo(30);
    }
  }

  @Test
  void aRefusedPaymentChangesNothingAndFreesTheLock() {
    place(4, 50);
    assertThatThrownBy(() -> on(0).pay(4, 51)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> on(0).pay(5, 1)).isInstanceOf(EntityNotFoundException.class);
    assertThat(on(1).pay(4, 50)).isZero();
  }

  private static Payments on(int replica) {
    return replicas.get(replica).getBean(Payments.class);
  }

  private static void place(long id, long cents) {
    replicas
        .get(0)
        .getBean(EntityManagerFactory.class)
        .runInTransaction(entities -> entities.persist(new PurchaseOrder(id, cents)));
  }

  private static ConfigurableApplicationContext start(PostgresServer postgres) {
    return new SpringApplicationBuilder(Shop.class)
        .web(WebApplicationType.NONE)
        .bannerMode(Banner.Mode.OFF)
        .run(
            "--spring.config.name=orders",
            "--spring.datasource.url=" + postgres.jdbcUrl(),
            "--spring.datasource.username=postgres",
            "--DATABASE_PASSWORD=" + postgres.password());
  }
}
