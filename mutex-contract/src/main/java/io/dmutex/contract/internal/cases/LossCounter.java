package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.contract.internal.run.CaseContext;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the calls of a hold's loss listener. */
final class LossCounter {
  private final AtomicInteger count = new AtomicInteger();

  LossCounter(Hold hold) {
    hold.onLost(loss -> count.incrementAndGet());
  }

  /** Breaks a hold from another client, and waits until its holder knows. */
  static void breakAndAwait(CaseContext ctx, String name, Hold hold) throws Exception {
    LossCounter losses = new LossCounter(hold);
    assertThat(ctx.b().admin().breakHold(name, hold.id())).as("the hold was broken").isTrue();
    losses.await();
  }

  int count() {
    return count.get();
  }

  void await() throws Exception {
    until("the holder is told", () -> count() > 0);
  }
}
