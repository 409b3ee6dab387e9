package io.dmutex.spring.internal.advice;

import io.dmutex.Hold;
import io.dmutex.spring.internal.hold.ThreadHolds;
import io.dmutex.spring.internal.method.LockedMethod;
import io.dmutex.spring.internal.method.LockedMethods;
import io.dmutex.spring.internal.method.ResultKind;
import java.util.stream.BaseStream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Stands next to a locked method's body, inside its retries and its transaction. So no attempt
 * begins after a loss, and a result that the lock cannot cover rolls the transaction back.
 */
record BodyInterceptor(LockedMethods methods) implements MethodInterceptor {
  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    ThreadHolds.innermost().ifPresent(Hold::ensureValid);
    Object result = invocation.proceed();
    if (result != null && ResultKind.ofValue(result) == ResultKind.UNSUPPORTED) {
      if (result instanceof BaseStream<?, ?> stream) {
        stream.close();
      }
      LockedMethod method = methods.calledBy(invocation);
      throw new IllegalStateException(
          "Bad " + method + ": " + ResultKind.refusalOf(result.getClass()));
    }
    return result;
  }
}
