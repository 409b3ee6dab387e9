package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Version;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.Advised;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.ClassUtils;

/** Open-in-view and the manual's fencing recipe, on Boot's own set-up of Hibernate. */
class JpaTest {
  @Entity(name = "stock")
  static class Stock {
    @Id String item;
    long quantity;
    @Version long version;
    long fence;

    void stamp(long token) {
      if (token < fence) {
        throw new OptimisticLockingFailureException("A newer holder has changed " + item);
      }
      fence = token;
    }
  }

  static class Shop {
    @PersistenceContext EntityManager entities;

    @WithMutex("stock:#{#item}")
    @Transactional
    public void sell(String item) {
      Stock stock = entities.find(Stock.class, item);
      stock.stamp(CurrentHold.get().fencingToken());
      stock.quantity--;
    }
  }

  final WebApplicationContextRunner runner =
      new WebApplicationContextRunner()
          .withConfiguration(
              autoConfigurations("Aop", "DataSource", "HibernateJpa", "Transaction", "Mutex"))
          .withBean(
              PersistenceManagedTypes.class,
              () -> PersistenceManagedTypes.of(Stock.class.getName()))
          .withBean(Shop.class)
          .withPropertyValues(
              "dmutex.uri=memory://jpa",
              "dmutex.max-wait=100s",
              "spring.datasource.hikari.maximum-pool-size=2");

  /** By their simple names, since the packages differ between generations of Boot. */
  static AutoConfigurations autoConfigurations(String... names) {
    return AutoConfigurations.of(
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(
                type ->
                    List.of(names)
                        .contains(ClassUtils.getShortName(type).replace("AutoConfiguration", "")))
            .map(type -> ClassUtils.resolveClassName(type, null))
            .toArray(Class<?>[]::new));
  }

  @Test
  void openInViewByDefaultFailsTheStart() {
    runner.run(
        context ->
            assertThat(context).getFailure().hasMessageContaining("spring.jpa.open-in-view=false"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"spring.jpa.open-in-view=true", "spring.jpa.openInView=true"})
  void openInViewByChoiceIsAccepted(String property) {
    runner.withPropertyValues(property).run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void theRecipeNeedsOneConnectionAtATime() {
    withShop(
        (context, shop, database) -> {
          IntStream.range(0, 40)
              .mapToObj(i -> CompletableFuture.runAsync(() -> shop.sell("widget"), OWN_THREAD))
              .toList()
              .forEach(CompletableFuture::join);
          assertThat(quantityIn(database)).isEqualTo(60);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRecipeRefusesAHolderThatWasPaused(boolean afterItsLastCheck) {
    withShop(
        (context, shop, database) -> {
          AtomicBoolean first = new AtomicBoolean(true);
          Runnable pause =
              () -> {
                if (first.getAndSet(false)) {
                  context
                      .getBean(MutexClient.class)
                      .admin()
                      .breakHold("stock:widget", CurrentHold.get().id());
                  CompletableFuture.runAsync(() -> shop.sell("widget"), OWN_THREAD).join();
                }
              };
          if (afterItsLastCheck) {
            context
                .getBean(JpaTransactionManager.class)
                .addListener(
                    new TransactionExecutionListener() {
                      @Override
                      public void beforeCommit(TransactionExecution transaction) {
                        pause.run();
                      }
                    });
          } else {
            // Advice that is added last runs just before the body, and so before the read.
            ((Advised) shop)
                .addAdvice((MethodBeforeAdvice) (method, arguments, target) -> pause.run());
          }
          assertThatThrownBy(() -> shop.sell("widget"))
              .isInstanceOf(OptimisticLockingFailureException.class);
          assertThat(quantityIn(database)).isEqualTo(99);
        });
  }

  interface ShopCase {
    void run(ApplicationContext context, Shop shop, JdbcTemplate database);
  }

  void withShop(ShopCase test) {
    runner
        .withPropertyValues("spring.jpa.open-in-view=false")
        .run(
            context -> {
              JdbcTemplate database = new JdbcTemplate(context.getBean(DataSource.class));
              database.update(
                  "insert into stock (item, quantity, version, fence) values ('widget', 100, 0, 0)");
              test.run(context, context.getBean(Shop.class), database);
            });
  }

  static long quantityIn(JdbcTemplate database) {
    return database.queryForObject("select quantity from stock", Long.class);
  }
}
