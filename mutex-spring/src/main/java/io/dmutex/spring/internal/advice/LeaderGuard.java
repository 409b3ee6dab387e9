package io.dmutex.spring.internal.advice;

import io.dmutex.Hold;
import io.dmutex.spring.internal.hold.ThreadHolds;
import io.dmutex.spring.internal.method.LeaderMethod;
import io.dmutex.spring.internal.method.LockedMethods;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Stands next to a leader's method, inside its retries, and lets it begin only during a term. */
record LeaderGuard(LockedMethods methods) implements MethodInterceptor {
  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    LeaderMethod method = methods.leaderCalledBy(invocation);
    Hold term = ThreadHolds.covering(method.name()).orElse(null);
    if (term == null) {
      throw new IllegalStateException(
          method + " was called outside its term. Do not call it: it starts by itself");
    }
    term.ensureValid();
    try {
      return invocation.proceed();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // Or a retry would go on with a term that should end.
      throw e;
    }
  }
}
