package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import java.util.concurrent.CompletableFuture;

/** The rules of {@link Hold}. */
final class Holds {
  private Holds() {}

  @Case
  static void aHoldIsValidUntilItIsReleased(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    LossCounter losses = new LossCounter(hold);
    hold.ensureValid();
    assertThat(hold.remainingValidity()).isPositive().isLessThanOrEqualTo(ctx.leases(1));
    assertThat(hold.fencingToken(ctx.name())).isEqualTo(hold.fencingToken());
    assertThatIllegalArgumentException().isThrownBy(() -> hold.fencingToken("another"));

    CompletableFuture<Void> released = hold.releaseAsync();
    assertThat(hold.isValid()).isFalse();
    assertThat(hold.remainingValidity()).isZero();
    assertThatThrownBy(hold::ensureValid).isInstanceOf(MutexLostException.class);
    get(released);
    ctx.assertFree(ctx.name());
    assertThat(losses.count()).as("listener calls after an ordinary release").isZero();
  }

  @Case
  static void closingTwiceIsHarmlessEvenToTheSameClientsNextHold(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    first.close();
    Hold second = ctx.hold(ctx.a());
    first.close();
    get(first.releaseAsync());
    assertThat(second.id()).isNotEqualTo(first.id());
    ctx.assertBusy(ctx.name());
    second.close();
  }

  @Case
  static void aLateCloseThrowsOnceAndSparesTheSameClientsNextHold(CaseContext ctx)
      throws Exception {
    Hold old = ctx.hold(ctx.a());
    ctx.b().admin().breakHold(ctx.name(), old.id());
    Hold successor = ctx.hold(ctx.a());
    new LossCounter(old).await();
    assertThatThrownBy(old::close)
        .isInstanceOf(MutexLostException.class)
        .hasMessageContaining(ctx.name());
    old.close();
    ctx.assertBusy(ctx.name());
    successor.close();
  }

  @Case
  static void aListenerAddedAfterTheLossIsCalledAtOnce(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    hold.onLost(
        loss -> {
          throw new IllegalStateException("One listener's failure must not silence the next");
        });
    LossCounter.breakAndAwait(ctx, ctx.name(), hold);
    assertThat(new LossCounter(hold).count()).isOne();
    assertThatThrownBy(hold::ensureValid).isInstanceOf(MutexLostException.class);
    assertThatThrownBy(() -> get(hold.releaseAsync())).isInstanceOf(MutexLostException.class);
  }
}
