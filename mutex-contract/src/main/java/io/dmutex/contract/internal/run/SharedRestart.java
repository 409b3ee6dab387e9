package io.dmutex.contract.internal.run;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One restart of the servers for several cases, made once each has asked for it or ended. */
final class SharedRestart {
  private final Runnable action;
  private final AtomicInteger awaited;
  private final AtomicBoolean wanted = new AtomicBoolean();
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();

  SharedRestart(Runnable action, int cases) {
    this.action = action;
    this.awaited = new AtomicInteger(cases);
  }

  void join() throws Exception {
    wanted.set(true);
    arrive();
    Waiting.get(done);
  }

  /** Stops the others from waiting for the caller. Each case calls this or {@link #join}, once. */
  void arrive() {
    if (awaited.decrementAndGet() == 0 && wanted.get()) {
      try {
        action.run();
        done.complete(true);
      } catch (RuntimeException | Error e) {
        done.completeExceptionally(e);
      }
    }
  }
}
