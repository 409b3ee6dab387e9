package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import java.util.concurrent.CompletableFuture;

/** The rules of {@link Hold}. */
final class Holds {
  private Holds() {}

  @Case
  static void aHoldIsValidUntilItIsReleased(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    Losses losses = new Losses(hold);
    hold.ensureValid();
    assertThat(hold.remainingValidity()).isPositive().isLessThanOrEqualTo(s.leases(1));
    assertThat(hold.fencingToken(s.name())).isEqualTo(hold.fencingToken());
    assertThatIllegalArgumentException().isThrownBy(() -> hold.fencingToken("another"));

    CompletableFuture<Void> released = hold.releaseAsync();
    assertThat(hold.isValid()).isFalse();
    assertThat(hold.remainingValidity()).isZero();
    assertThatThrownBy(hold::ensureValid).isInstanceOf(MutexLostException.class);
    get(released);
    s.assertFree(s.name());
    assertThat(losses.count()).as("listener calls after an ordinary release").isZero();
  }

  @Case
  static void closingTwiceIsHarmlessEvenToTheSameClientsNextHold(Scene s) throws Exception {
    Hold first = s.hold(s.a());
    first.close();
    Hold second = s.hold(s.a());
    first.close();
    get(first.releaseAsync());
    assertThat(second.id()).isNotEqualTo(first.id());
    s.assertBusy(s.name());
    second.close();
  }

  @Case
  static void aLateCloseThrowsOnceAndSparesTheSameClientsNextHold(Scene s) throws Exception {
    Hold old = s.hold(s.a());
    s.b().admin().breakHold(s.name(), old.id());
    Hold successor = s.hold(s.a());
    new Losses(old).await();
    assertThatThrownBy(old::close)
        .isInstanceOf(MutexLostException.class)
        .hasMessageContaining(s.name());
    old.close();
    s.assertBusy(s.name());
    successor.close();
  }

  @Case
  static void aListenerAddedAfterTheLossIsCalledAtOnce(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    hold.onLost(
        loss -> {
          throw new IllegalStateException("One listener's failure must not silence the next");
        });
    Losses.inflict(s, s.name(), hold);
    assertThat(new Losses(hold).count()).isOne();
    assertThatThrownBy(hold::ensureValid).isInstanceOf(MutexLostException.class);
    assertThatThrownBy(() -> get(hold.releaseAsync())).isInstanceOf(MutexLostException.class);
  }
}
