package io.dmutex.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.function.BiPredicate;
import java.util.function.IntSupplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.Ordered;

/** Puts an interceptor around the methods that it applies to. */
final class MutexAdvisor extends StaticMethodMatcherPointcut implements PointcutAdvisor, Ordered {
  private final BiPredicate<Method, Class<?>> applies;
  private final MethodInterceptor interceptor;
  private final IntSupplier order;

  MutexAdvisor(
      BiPredicate<Method, Class<?>> applies, MethodInterceptor interceptor, IntSupplier order) {
    this.applies = applies;
    this.interceptor = interceptor;
    this.order = order;
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return applies.test(method, targetClass);
  }

  @Override
  public Pointcut getPointcut() {
    return this;
  }

  @Override
  public Advice getAdvice() {
    return interceptor;
  }

  @Override
  public int getOrder() {
    return order.getAsInt();
  }
}
