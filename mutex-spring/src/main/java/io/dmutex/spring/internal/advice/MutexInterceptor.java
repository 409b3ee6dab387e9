package io.dmutex.spring.internal.advice;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.call.Call;
import io.dmutex.spring.internal.call.Precheck;
import io.dmutex.spring.internal.lifecycle.RunningCalls;
import io.dmutex.spring.internal.method.LockedMethod;
import io.dmutex.spring.internal.method.LockedMethods;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;

/** Works out a call's lock names, and runs it under them. */
final class MutexInterceptor implements MethodInterceptor {
  private final LockedMethods methods;
  private final Supplier<MutexClient> client;
  private final RunningCalls running;
  private final Map<LockedMethod, Precheck> prechecks = new ConcurrentHashMap<>();

  MutexInterceptor(LockedMethods methods, Supplier<MutexClient> client, RunningCalls running) {
    this.methods = methods;
    this.client = client;
    this.running = running;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    ProxyMethodInvocation proxied = (ProxyMethodInvocation) invocation;
    LockedMethod method = methods.calledBy(invocation);
    Precheck precheck =
        prechecks.computeIfAbsent(
            method,
            locked ->
                proxied.getProxy() instanceof Advised proxy
                    ? AdviceOrder.precheckOf(proxy, invocation.getMethod(), locked)
                    : new Precheck(List.of(), List.of()));
    List<String> names = method.names(invocation.getArguments());
    return new Call(client.get(), running, method, precheck, names, proxied).run();
  }
}
