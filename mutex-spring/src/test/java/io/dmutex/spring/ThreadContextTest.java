package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.micrometer.context.ContextRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** A body sees the thread-locals that it would see without the annotation, also after a wait. */
class ThreadContextTest {
  static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  @EnableAsync
  static class Pool extends ThreadPoolTaskExecutor {
    Pool() {
      setThreadNamePrefix("pool-");
      setTaskDecorator(
          task -> {
            String tenant = TENANT.get();
            return () -> {
              TENANT.set(tenant);
              task.run();
            };
          });
    }
  }

  static class Service {
    @Async
    @WithMutex("a")
    public CompletableFuture<String> async() {
      return CompletableFuture.completedFuture(
          TENANT.get() + " on " + Thread.currentThread().getName());
    }

    @WithMutex("a")
    public CompletableFuture<String> future() {
      return CompletableFuture.completedFuture(TENANT.get());
    }

    @WithMutex("a")
    public <T> Mono<T> mono(Supplier<Mono<T>> body) {
      return body.get();
    }

    @WithMutex("a")
    public Mono<String> audited() {
      return Mono.just("done");
    }
  }

  /** Runs inside the lock. Spring gives an aspect its call through a thread-local. */
  @Aspect
  static class Audit {
    final List<String> calls = new CopyOnWriteArrayList<>();

    @Before("execution(* audited())")
    public void note(JoinPoint call) {
      calls.add(call.getSignature().getName());
    }
  }

  @AutoClose
  final Application app =
      new Application(Pool.class, Audit.class, Service.class, TransactionTest.Database.class);

  final Service service = app.bean(Service.class);

  <T> T afterAWait(Supplier<T> call) throws InterruptedException {
    CompletableFuture<T> result;
    try (Hold other = app.rival.mutex("a").acquire()) {
      result =
          CompletableFuture.supplyAsync(
              () -> {
                TENANT.set("acme");
                return call.get();
              },
              OWN_THREAD);
      eventually(() -> app.inspect("a").waiters() == 1);
    }
    return result.join();
  }

  @Test
  void anAsyncBodyStaysOnItsExecutor() throws Exception {
    assertThat(afterAWait(service::async).join()).isEqualTo("acme on pool-1");
  }

  @Test
  void aFuturesBodyStaysOnItsCallersThread() throws Exception {
    assertThat(afterAWait(service::future).join()).isEqualTo("acme");
  }

  @Test
  void aPublisherSeesRegisteredThreadLocalsOfItsCallerAndThenOfItsSubscriber() throws Exception {
    ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
    try {
      String seen =
          afterAWait(
              () -> {
                Mono<String> mono =
                    service.mono(
                        () -> Mono.just(TENANT.get() + " then ").map(text -> text + TENANT.get()));
                TENANT.set("other");
                return mono.block();
              });
      assertThat(seen).isEqualTo("acme then other");
    } finally {
      ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    }
  }

  @Test
  void anAspectInsideAPublishersLockSeesItsCall() throws Exception {
    assertThat(afterAWait(() -> service.audited().block())).isEqualTo("done");
    assertThat(app.bean(Audit.class).calls).containsExactly("audited");
  }

  @Test
  void aPublisherStaysInItsSubscribersTransaction() throws Exception {
    DataSource database = app.bean(DataSource.class);
    Mono<Boolean> inTransaction =
        service.mono(() -> Mono.just(TransactionSynchronizationManager.hasResource(database)));
    TransactionTemplate transaction =
        new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    String seen =
        afterAWait(() -> transaction.execute(status -> inTransaction.block() + " " + app.held()));
    assertThat(seen).isEqualTo("true [a]");
    assertThat(app.held()).isEmpty();
  }
}
