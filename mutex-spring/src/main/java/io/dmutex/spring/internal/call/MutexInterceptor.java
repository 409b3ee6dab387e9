package io.dmutex.spring.internal.call;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.method.LockedMethod;
import io.dmutex.spring.internal.method.LockedMethods;
import java.util.Objects;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Works out a call's lock names, and hands it to what suits its kind of result. */
record MutexInterceptor(LockedMethods methods, Supplier<MutexClient> client)
    implements MethodInterceptor {
  static final String TRANSACTION_CLASS =
      "org.springframework.transaction.TransactionExecutionListener";
  static final boolean HAS_TRANSACTIONS =
      ClassUtils.isPresent(TRANSACTION_CLASS, MutexInterceptor.class.getClassLoader());

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    LockedMethod method = lockedMethod(methods, invocation);
    Call call =
        new Call(
            client.get(),
            method,
            method.names(invocation.getArguments()),
            (ProxyMethodInvocation) invocation);
    return switch (method.kind()) {
      case PLAIN -> BlockingCall.run(call, callersCustody());
      case STAGE -> StageCall.run(call, callersCustody());
      case MONO, FLUX -> ReactiveCall.run(call);
    };
  }

  static LockedMethod lockedMethod(LockedMethods methods, MethodInvocation invocation) {
    Class<?> targetClass = AopUtils.getTargetClass(Objects.requireNonNull(invocation.getThis()));
    return Objects.requireNonNull(methods.find(invocation.getMethod(), targetClass));
  }

  private static @Nullable Custody callersCustody() {
    return HAS_TRANSACTIONS ? Transactions.callersCustody() : null;
  }
}
