package io.dmutex.spring.internal.call;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.method.LockedMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** An intercepted call, with the names that its arguments gave. */
record Call(
    MutexClient client, LockedMethod method, List<String> names, ProxyMethodInvocation invocation) {

  /** Runs the body on this thread. A publisher's runs once for each subscriber. */
  @Nullable Object proceed(HoldView hold) throws Throwable {
    ThreadHolds.push(hold);
    try {
      return invocation.invocableClone().proceed();
    } finally {
      ThreadHolds.pop();
    }
  }

  /** Does the same for a body that must return a stage or a publisher. */
  Object proceedToResult(HoldView hold) throws Throwable {
    Object result = proceed(hold);
    if (result == null) {
      throw new IllegalStateException(method + " returned null");
    }
    return result;
  }
}
