package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexListener;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The rules of {@link MutexListener}. */
final class Listeners {
  private Listeners() {}

  @Case
  static void aListenerSeesWaitsGrantsReleasesAndLossesInOrder(CaseContext ctx) throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    MutexListener listener =
        event -> {
          if (event.names().contains(ctx.name())) {
            seen.add(event.type().name());
            throw new IllegalStateException("A listener's failure must disturb nothing");
          }
        };
    ctx.a().addListener(listener);
    try {
      ctx.hold(ctx.a()).close();
      Hold other = ctx.hold(ctx.b());
      assertThat(ctx.a().mutex(ctx.name()).tryAcquire()).isEmpty();
      ctx.queue(ctx.a(), 1).cancel(false);
      other.close();
      LossCounter.breakAndAwait(ctx, ctx.name(), ctx.hold(ctx.a()));
      until("the loss is reported", () -> seen.contains("LOST"));
    } finally {
      ctx.a().removeListener(listener);
    }
    ctx.hold(ctx.a()).close();
    assertThat(String.join(" ", seen))
        .isEqualTo("WAITING GRANTED RELEASED WAITING BUSY WAITING CANCELLED WAITING GRANTED LOST");
  }
}
