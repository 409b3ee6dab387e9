package io.dmutex.spring.internal.call;

import io.dmutex.spring.internal.method.LockedMethod;
import io.dmutex.spring.internal.method.LockedMethods;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.Ordered;

/** Puts an interceptor around those of the annotated methods that it applies to. */
final class MutexAdvisor extends StaticMethodMatcherPointcut implements PointcutAdvisor, Ordered {
  private final LockedMethods methods;
  private final Predicate<LockedMethod> applies;
  private final MethodInterceptor interceptor;
  private final IntSupplier order;

  MutexAdvisor(
      LockedMethods methods,
      Predicate<LockedMethod> applies,
      MethodInterceptor interceptor,
      IntSupplier order) {
    this.methods = methods;
    this.applies = applies;
    this.interceptor = interceptor;
    this.order = order;
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    LockedMethod locked = methods.find(method, targetClass);
    return locked != null && applies.test(locked);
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
