package io.dmutex.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.Positive;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AuthenticationCredentialsNotFoundException;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The lock's place among Spring's advice. Each generation of Boot adds its own way to retry. */
abstract class AdviceOrderContract {
  /** Both methods are locked on "job", are tried three times and skip if the lock is busy. */
  interface Retrying {
    String run(Supplier<String> body);

    /** Needs a user who has logged in. */
    void guarded();
  }

  @EnableCaching
  @EnableMethodSecurity
  static class Infrastructure {
    @Bean
    CacheManager caches() {
      return new ConcurrentMapCacheManager();
    }

    @Bean
    static MethodValidationPostProcessor validation() {
      return new MethodValidationPostProcessor();
    }
  }

  @EnableTransactionManagement
  static class UsualOrder {}

  /** Spring Security's manual suggests this, and it puts the lock outside of its checks. */
  @EnableTransactionManagement(order = 0)
  static class TransactionsFirst {}

  @Validated
  static class Prices {
    @Cacheable(cacheNames = "prices", key = "'plain'")
    @Transactional
    @WithMutex(value = "a", skipIfBusy = true)
    public Optional<String> plain(Supplier<String> body) {
      return Optional.of(body.get());
    }

    @Cacheable(cacheNames = "prices", key = "'sync'", sync = true)
    @WithMutex(value = "a", skipIfBusy = true)
    public String sync(Supplier<String> body) {
      return body.get();
    }

    @Cacheable(cacheNames = "prices", key = "'future'")
    @WithMutex(value = "a", skipIfBusy = true)
    public CompletableFuture<String> future(Supplier<String> body) {
      return CompletableFuture.completedFuture(body.get());
    }

    @Cacheable(cacheNames = "prices", key = "'syncFuture'", sync = true)
    @WithMutex(value = "a", skipIfBusy = true)
    public CompletableFuture<String> syncFuture(Supplier<String> body) {
      return CompletableFuture.completedFuture(body.get());
    }

    @Cacheable(cacheNames = "prices", key = "'mono'")
    @WithMutex(value = "a", skipIfBusy = true)
    public Mono<String> mono(Supplier<String> body) {
      return Mono.fromSupplier(body);
    }

    @Cacheable(cacheNames = "prices", key = "'flux'")
    @WithMutex(value = "a", skipIfBusy = true)
    public Flux<String> flux(Supplier<String> body) {
      return Flux.just(body.get());
    }

    @Cacheable(cacheNames = "prices", key = "'waiting'")
    @WithMutex("a")
    public String waiting(Supplier<String> body) {
      return body.get();
    }

    @CachePut(cacheNames = "prices", key = "'waiting'")
    @CacheEvict(cacheNames = "prices", key = "'sync'", beforeInvocation = true)
    @WithMutex(value = "a", skipIfBusy = true)
    public String change() {
      return fail("ran");
    }

    @PreAuthorize("isAuthenticated()")
    @Cacheable(cacheNames = "prices", key = "'waiting'")
    @WithMutex(value = "a", skipIfBusy = true)
    public String secret() {
      return fail("ran");
    }

    @PreAuthorize("isAuthenticated()")
    @WithMutex(value = "a", skipIfBusy = true)
    public void guarded() {}

    @WithMutex(value = "a", skipIfBusy = true)
    public void validated(@Positive int amount) {}

    @WithMutex(value = "a", skipIfBusy = true)
    public CompletableFuture<Void> validatedFuture(@Positive int amount) {
      return fail("ran");
    }

    @WithMutex(value = "a", skipIfBusy = true)
    public Mono<Void> validatedMono(@Positive int amount) {
      return fail("ran");
    }
  }

  @Aspect
  @Order(2_000)
  static class BetweenLockAndCache {
    @Before("execution(* sync(..))")
    public void chooseTenant() {}
  }

  /**
   * Without an order, as Micrometer's aspects are, it runs inside the cache. Spring itself cannot
   * run an aspect there if the cache loads on another thread.
   */
  @Aspect
  static class UnorderedAspect {
    @Before("within(*..*Prices) && !execution(* syncFuture(..))")
    public void measure() {}
  }

  enum Kind {
    PLAIN,
    SYNC,
    FUTURE,
    SYNC_FUTURE,
    MONO,
    FLUX
  }

  /** Returns a bean class that is a {@link Retrying} and turns retries on. */
  abstract Class<? extends Retrying> retrying();

  static Application start(Class<?> order) {
    return new Application(
        Infrastructure.class,
        TransactionTest.Database.class,
        order,
        UnorderedAspect.class,
        Prices.class);
  }

  static String call(Application app, Kind kind, Supplier<String> body) {
    Prices prices = app.bean(Prices.class);
    return switch (kind) {
      case PLAIN -> prices.plain(body).orElse(null);
      case SYNC -> prices.sync(body);
      case FUTURE -> prices.future(body).join();
      case SYNC_FUTURE -> prices.syncFuture(body).join();
      case MONO -> prices.mono(body).block();
      case FLUX -> prices.flux(body).blockLast();
    };
  }

  @ParameterizedTest
  @EnumSource
  void aHitIsNoSkipAndASkipIsNotCached(Kind kind) throws Exception {
    try (Application app = start(UsualOrder.class)) {
      try (Hold other = app.rival.mutex("a").acquire()) {
        assertThat(call(app, kind, () -> fail("ran"))).isNull();
      }
      assertThat(call(app, kind, () -> "held " + app.held())).isEqualTo("held [a]");
      app.rival.mutex("a").acquire();
      assertThat(call(app, kind, () -> fail("ran"))).isEqualTo("held [a]");
    }
  }

  @Test
  void aWaiterFindsWhatTheHolderCachedAndAHitDoesNotWait() throws Exception {
    try (Application app = start(UsualOrder.class)) {
      Prices prices = app.bean(Prices.class);
      CompletableFuture<String> waiter;
      try (Hold other = app.rival.mutex("a").acquire()) {
        waiter =
            CompletableFuture.supplyAsync(
                () -> prices.waiting(() -> fail("ran")), Application.OWN_THREAD);
        Application.eventually(() -> app.inspect("a").waiters() == 1);
        app.bean(CacheManager.class).getCache("prices").put("waiting", "cached");
        assertThat(prices.waiting(() -> fail("ran"))).isEqualTo("cached");
      }
      assertThat(waiter.join()).isEqualTo("cached");
    }
  }

  @Test
  void aSkipChangesNoCache() throws Exception {
    try (Application app = start(UsualOrder.class)) {
      Prices prices = app.bean(Prices.class);
      prices.waiting(() -> "put");
      prices.sync(() -> "evicted");
      try (Hold other = app.rival.mutex("a").acquire()) {
        assertThat(prices.change()).isNull();
      }
      assertThat(prices.waiting(() -> fail("ran"))).isEqualTo("put");
      assertThat(prices.sync(() -> fail("ran"))).isEqualTo("evicted");
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {UsualOrder.class, TransactionsFirst.class})
  void aRefusedCallerGetsNeitherASkipNorAHit(Class<?> order) throws Exception {
    try (Application app = start(order)) {
      Prices prices = app.bean(Prices.class);
      prices.waiting(() -> "secret");
      app.rival.mutex("a").acquire();
      assertThatThrownBy(prices::secret)
          .isInstanceOf(AuthenticationCredentialsNotFoundException.class);
      assertThatThrownBy(prices::guarded)
          .isInstanceOf(AuthenticationCredentialsNotFoundException.class);
    }
  }

  @Test
  void aBadArgumentIsNoSkip() throws Exception {
    try (Application app = start(UsualOrder.class)) {
      Prices prices = app.bean(Prices.class);
      app.rival.mutex("a").acquire();
      prices.validated(1);
      assertThatThrownBy(() -> prices.validated(-1))
          .isInstanceOf(ConstraintViolationException.class);
      assertThatThrownBy(() -> prices.validatedFuture(-1))
          .isInstanceOf(ConstraintViolationException.class);
      assertThatThrownBy(prices.validatedMono(-1)::block)
          .isInstanceOf(ConstraintViolationException.class);
    }
  }

  @Test
  void adviceThatALookUpWouldBypassFailsTheStart() {
    assertThat(
            Application.failureOf(
                Application.runner()
                    .withPropertyValues("dmutex.uri=memory://order")
                    .withUserConfiguration(
                        Infrastructure.class, BetweenLockAndCache.class, Prices.class)))
        .contains("Prices.sync", "chooseTenant", "below 1000");
  }

  @Test
  void allAttemptsShareOneHoldSoAFailureIsNoSkip() {
    try (Application app = new Application(Infrastructure.class, retrying())) {
      List<String> holds = new ArrayList<>();
      Supplier<String> failing =
          () -> {
            holds.add(CurrentHold.get().id());
            throw new ArithmeticException();
          };
      assertThatThrownBy(() -> app.bean(Retrying.class).run(failing))
          .isInstanceOf(ArithmeticException.class);
      assertThat(holds).hasSize(3).containsOnly(holds.get(0));
    }
  }

  @Test
  void noAttemptBeginsAfterALoss() {
    try (Application app = new Application(Infrastructure.class, retrying())) {
      AtomicInteger attempts = new AtomicInteger();
      Supplier<String> losing =
          () -> {
            attempts.incrementAndGet();
            app.breakHold("job");
            throw new ArithmeticException();
          };
      assertThatThrownBy(() -> app.bean(Retrying.class).run(losing))
          .isInstanceOf(MutexLostException.class);
      assertThat(attempts).hasValue(1);
    }
  }

  @Test
  void aRefusedCallerTakesNoLock() {
    try (Application app = new Application(Infrastructure.class, retrying())) {
      assertThatThrownBy(app.bean(Retrying.class)::guarded)
          .isInstanceOf(AuthenticationCredentialsNotFoundException.class);
      assertThat(app.held()).as("the minimum hold would show a grant").isEmpty();
    }
  }
}
