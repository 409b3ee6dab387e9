package io.dmutex.spring.internal.call;

import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Locks around a method whose work has ended when it returns. */
final class BlockingCall {
  private BlockingCall() {}

  static @Nullable Object run(Call call, @Nullable Custody transaction) throws Throwable {
    Visit visit = begin(call, transaction == null ? Custody.forOneCall() : transaction);
    HoldView hold = await(call, visit);
    if (hold == null) {
      return call.method().skipped();
    }
    Object result;
    try {
      result = call.proceed(hold);
    } catch (Throwable failure) {
      visit.leave(failure);
      throw failure;
    }
    visit.leave(null);
    return result;
  }

  /** Begins a visit that will wait on this thread. */
  static Visit begin(Call call, Custody custody) {
    for (String name : call.names()) {
      if (ThreadHolds.covering(name).isPresent() || SuspendedCustody.keeps(name)) {
        throw Custody.wouldWaitForItself(name);
      }
    }
    return new Visit(call, custody);
  }

  /** Returns null if the call is to be skipped. */
  static @Nullable HoldView await(Call call, Visit visit) throws InterruptedException {
    try {
      return visit.acquire();
    } catch (InterruptedException e) {
      if (ReflectionUtils.declaresException(call.invocation().getMethod(), e.getClass())) {
        throw e;
      }
      Thread.currentThread().interrupt();
      CancellationException cancelled =
          new CancellationException(call.method() + " was interrupted while waiting");
      cancelled.initCause(e);
      throw cancelled;
    }
  }
}
