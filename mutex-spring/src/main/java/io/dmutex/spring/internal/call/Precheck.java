package io.dmutex.spring.internal.call;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ReflectiveMethodInvocation;

/**
 * The advice inside the lock that can answer a call without its body, and so without the lock: a
 * cache with a hit, and access control or validation with a refusal. It is run against a stand-in
 * for the body that throws, so that nothing is cached.
 *
 * @param upToCache the cache and the guards outside of it; empty if there is no cache to ask
 * @param guards access control and validation
 */
public record Precheck(List<Advice> upToCache, List<Advice> guards) {
  /** What a cache had. */
  record Hit(@Nullable Object value) {}

  /** Tells whether all of the advice let a call pass. */
  static boolean reachedBody(@Nullable Throwable thrown) {
    return thrown != null && (thrown instanceof ReachedBody || reachedBody(thrown.getCause()));
  }

  boolean hasCache() {
    return !upToCache.isEmpty();
  }

  /** Asks the cache on this thread. Returns null for a miss. */
  @Nullable Hit lookUp(Call call) throws Throwable {
    try {
      if (!hasCache()) {
        return null;
      }
      Object value = throughCache(call);
      // A cache that answers with a future reports a miss as that future's failure.
      boolean missed =
          value instanceof CompletableFuture<?> answer
              && answer.handle((hit, failure) -> reachedBody(failure)).join();
      return missed ? null : new Hit(value);
    } catch (RuntimeException thrown) {
      rethrowUnlessReachedBody(thrown);
      return null;
    }
  }

  /** Throws what would have kept the body from running even with the lock. */
  void beforeSkip(Call call) throws Throwable {
    try {
      throughGuards(call);
    } catch (RuntimeException thrown) {
      rethrowUnlessReachedBody(thrown);
    }
  }

  @Nullable Object throughCache(Call call) throws Throwable {
    return new WithoutBody(call.invocation(), upToCache).proceed();
  }

  @Nullable Object throughGuards(Call call) throws Throwable {
    return new WithoutBody(call.invocation(), guards).proceed();
  }

  private static void rethrowUnlessReachedBody(RuntimeException thrown) {
    if (!reachedBody(thrown)) {
      throw thrown;
    }
  }

  private static final class WithoutBody extends ReflectiveMethodInvocation {
    WithoutBody(ProxyMethodInvocation call, List<Advice> advice) {
      super(
          call.getProxy(),
          call.getThis(),
          call.getMethod(),
          call.getArguments(),
          null,
          List.copyOf(advice));
    }

    @Override
    protected Object invokeJoinpoint() {
      throw new ReachedBody();
    }
  }

  private static final class ReachedBody extends RuntimeException {
    private static final long serialVersionUID = 1;

    ReachedBody() {
      super("A look-up before the lock found nothing; this is no error", null, false, false);
    }
  }
}
