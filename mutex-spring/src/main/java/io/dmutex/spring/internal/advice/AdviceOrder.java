package io.dmutex.spring.internal.advice;

import io.dmutex.spring.internal.call.Precheck;
import io.dmutex.spring.internal.method.LockedMethod;
import io.dmutex.spring.internal.method.LockedMethods;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.MethodMatcher;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.MethodMatchers;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.Ordered;

/**
 * The lock's place in a proxy. From the outside in:
 *
 * <pre>
 * &#64;Async, &#64;ConcurrencyLimit, security, LOCK, &#64;Retryable, cache and transaction, validation, body
 * </pre>
 *
 * As a post-processor it has no order, so it sees each proxy after those of Spring have added to
 * it.
 */
final class AdviceOrder implements BeanPostProcessor {
  /** Inside Spring Security's checks, so that a caller who is refused takes no lock. */
  private static final int ORDER = 1_000;

  static final String TRANSACTION_ADVISOR =
      "org.springframework.transaction.config.internalTransactionAdvisor";

  private static final String RETRY = "org.springframework.resilience.retry.";
  private static final List<String> GUARDS =
      List.of("org.springframework.security.", "org.springframework.validation.");

  /** Advice that has no say in what a cache answers, so that a look-up may go around it. */
  private static final List<String> BYPASSABLE =
      List.of(
          RETRY,
          "org.springframework.retry.",
          "org.springframework.transaction.",
          "io.dmutex.spring.internal.");

  private final LockedMethods methods;
  private final MutexAdvisor lock;

  AdviceOrder(LockedMethods methods, MutexAdvisor lock) {
    this.methods = methods;
    this.lock = lock;
  }

  /** Returns the lock's order, which is outside of transactions wherever those have been put. */
  static int of(BeanFactory beans) {
    return beans.containsBean(TRANSACTION_ADVISOR)
            && beans.getBean(TRANSACTION_ADVISOR) instanceof Ordered transactions
        ? Math.min(ORDER, Math.max(Ordered.HIGHEST_PRECEDENCE + 1, transactions.getOrder()) - 1)
        : ORDER;
  }

  /**
   * Picks the advice inside the lock that can answer a call of the method without it.
   *
   * @throws IllegalStateException if a skip could hide a cached value
   */
  static Precheck precheckOf(Advised proxy, Method method, LockedMethod locked) {
    Class<?> type = AopUtils.getTargetClass(proxy);
    List<Advice> guards = new ArrayList<>();
    List<Advice> upToCache = List.of();
    List<Advisor> unknown = new ArrayList<>();
    for (Advisor advisor : insideLock(proxy, method, type)) {
      Advice advice = advisor.getAdvice();
      if (isFrom(GUARDS, advice)) {
        guards.add(advice);
      } else if (advice instanceof CacheInterceptor cache && onlyReads(cache, method, type)) {
        if (unknown.isEmpty()) {
          upToCache = Stream.concat(guards.stream(), Stream.of(advice)).toList();
        } else if (locked.skipIfBusy()) {
          throw new IllegalStateException(
              ("Bad %s: a skip could hide a cached value, since the cache cannot be asked without the"
                      + " advice between it and the lock. Give that an order below %d: %s")
                  .formatted(locked, ORDER, unknown.get(0)));
        }
      } else if (!isFrom(BYPASSABLE, advice)) {
        unknown.add(advisor);
      }
    }
    return new Precheck(upToCache, guards);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy && proxy.indexOf(lock) >= 0) {
      moveRetriesInside(proxy);
      methods
          .of(AopUtils.getTargetClass(bean))
          .forEach((method, locked) -> precheckOf(proxy, method, locked));
    }
    return bean;
  }

  /**
   * Spring 7 puts its retries before all other advice. An attempt could then fail, the next find
   * the lock busy, and the call end as a skip. Methods without a lock keep Spring's order.
   */
  private void moveRetriesInside(Advised proxy) {
    for (Advisor advisor : Arrays.copyOf(proxy.getAdvisors(), proxy.indexOf(lock))) {
      if (advisor instanceof PointcutAdvisor retry && isFrom(List.of(RETRY), retry.getAdvice())) {
        proxy.replaceAdvisor(retry, narrowed(retry, MethodMatchers.negate(lock)));
        proxy.addAdvisor(proxy.indexOf(lock) + 1, narrowed(retry, lock));
      }
    }
  }

  private static Advisor narrowed(PointcutAdvisor advisor, MethodMatcher methods) {
    return new DefaultPointcutAdvisor(
        new ComposablePointcut(advisor.getPointcut()).intersection(methods), advisor.getAdvice());
  }

  private static List<Advisor> insideLock(Advised proxy, Method method, Class<?> type) {
    return Arrays.stream(proxy.getAdvisors())
        .dropWhile(advisor -> !(advisor.getAdvice() instanceof MutexInterceptor))
        .filter(
            advisor ->
                !(advisor instanceof PointcutAdvisor selective)
                    || selective.getPointcut().getMethodMatcher().matches(method, type))
        .toList();
  }

  /** A call that puts or evicts has work to do under the lock, even after a hit. */
  private static boolean onlyReads(CacheInterceptor cache, Method method, Class<?> type) {
    CacheOperationSource source = Objects.requireNonNull(cache.getCacheOperationSource());
    Collection<CacheOperation> operations = source.getCacheOperations(method, type);
    return operations != null && operations.stream().allMatch(CacheableOperation.class::isInstance);
  }

  /** By name, since each of these libraries may be absent. */
  private static boolean isFrom(List<String> packages, Advice advice) {
    return Stream.<Class<?>>iterate(advice.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> packages.stream().anyMatch(type.getName()::startsWith));
  }
}
