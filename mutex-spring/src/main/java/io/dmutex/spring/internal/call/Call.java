package io.dmutex.spring.internal.call;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.internal.engine.ReentrantMutex;
import io.dmutex.internal.text.Names;
import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.MethodHold;
import io.dmutex.spring.internal.hold.ThreadHolds;
import io.dmutex.spring.internal.lifecycle.RunningCalls;
import io.dmutex.spring.internal.method.LockedMethod;
import io.dmutex.spring.internal.transaction.ThreadTransactions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.util.ClassUtils;

/** An intercepted call, with the names that its arguments gave. */
public record Call(
    MutexClient client,
    RunningCalls running,
    LockedMethod method,
    Precheck precheck,
    List<String> names,
    ProxyMethodInvocation invocation) {
  /** A class that is there only with spring-tx. */
  public static final String TRANSACTION_CLASS =
      "org.springframework.transaction.TransactionExecutionListener";

  static final boolean HAS_TRANSACTIONS =
      ClassUtils.isPresent(TRANSACTION_CLASS, Call.class.getClassLoader());

  /** Locks around the method in the way that suits its declared result. */
  public @Nullable Object run() throws Throwable {
    return method.kind().isReactive() ? ReactiveCall.run(this) : BlockingCall.run(this);
  }

  /** Returns the scope of the transaction that this thread is in, if it is in one. */
  @Nullable HoldScope scopeOfThreadsTransaction() {
    return HAS_TRANSACTIONS ? ThreadTransactions.scopeFor(names) : null;
  }

  /** Returns the lock on some of the names, with the method's options. */
  Mutex mutex(List<String> wanted) {
    return method.form().mutex(client, wanted, method.options());
  }

  /** Tells whether this thread has the name, in any form. */
  boolean threadHas(String name) {
    return client.mutex(name, method.options()) instanceof ReentrantMutex mutex
        && mutex.shared().currentHold().isPresent();
  }

  /** Throws if the scope has one of the names, but beside more holders than the method allows. */
  void refuseUpgradeIn(HoldScope scope) {
    for (String name : names) {
      // The scope's shared entry may lie inside an exclusive one of this thread.
      if (scope.sharesBeyond(name, method.form().limit())
          && !(scope.isThreads(name) && threadCanReenter(name))) {
        throw HoldScope.wouldWaitForItself(
            name, "its transaction shares that with more holders than " + method + " allows");
      }
    }
  }

  private boolean threadCanReenter(String name) {
    return mutex(List.of(name)) instanceof ReentrantMutex mutex && mutex.currentHold().isPresent();
  }

  /** Runs the body on this thread. A publisher's runs once for each subscriber. */
  @Nullable Object proceed(MethodHold hold) throws Throwable {
    ThreadHolds.push(hold);
    try {
      // Aspects find their call in a thread-local, which the proxy sets only until it returns.
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
    } finally {
      ThreadHolds.pop();
    }
  }

  IllegalStateException nestedAsync(String name) {
    return new IllegalStateException(
        ("%s returns a future or publisher, whose work would run beside its caller, which already"
                + " has lock %s. Only a blocking method can re-enter")
            .formatted(method, Names.quote(name)));
  }

  IllegalStateException returnedNull() {
    return new IllegalStateException(method + " returned null");
  }
}
