package io.dmutex.cli.internal.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CountdownTest {
  private static final long LEASE = 9600;
  private static final long FRESH = LEASE * 7 / 8;

  private final Countdown countdown = new Countdown();

  @Test
  void theLeastValidityOfAHealthyHoldBearsThePromisedStall() {
    countdown.observe(0, FRESH);
    countdown.observe(LEASE, LEASE * 3 / 8 - LEASE / 5);
    assertThat(countdown.isTimeToStop()).isFalse();
  }

  @Test
  void withoutRenewalTermAndKillBothComeWhileTheHoldIsValid() {
    long now = 0;
    countdown.observe(now, FRESH);
    while (!countdown.isTimeToStop()) {
      now += countdown.nextLook(now);
      countdown.observe(now, FRESH - now);
    }
    assertThat(countdown.grace()).isBetween(LEASE / 10, LEASE / 8);
    assertThat(now + countdown.grace()).isLessThan(FRESH);
  }

  @Test
  void theWatchdogActsAfterWeWouldAndKillsWhileTheHoldIsValid() {
    countdown.observe(0, FRESH);
    long earliest = countdown.watchdogDeadline() - countdown.tolerance();
    long latest = countdown.watchdogDeadline() + countdown.tolerance();
    assertThat(latest + countdown.watchdogGrace()).isLessThan(FRESH);
    countdown.observe(earliest - 1, FRESH - earliest + 1);
    assertThat(countdown.isTimeToStop()).isTrue();
  }

  @Test
  void aGrantWithLittleValidityLeftGetsItsChanceToBeRenewed() {
    countdown.observe(0, LEASE / 20);
    assertThat(countdown.isTimeToStop()).isFalse();
  }

  @Test
  void aLockThatIsTakenAwayLeavesHalfOfTheClientsWaitAtMost() {
    countdown.observe(0, FRESH);
    countdown.observe(10, 0);
    assertThat(countdown.isTimeToStop()).isTrue();
    assertThat(countdown.grace()).isBetween(LEASE / 20, LEASE / 16);
  }

  @Test
  void aLongLeaseDoesNotLengthenTheGraceAfterALoss() {
    countdown.observe(0, 60_000_000_000L);
    countdown.observe(10, 0);
    assertThat(countdown.grace()).isEqualTo(500_000_000L);
  }

  @Test
  void aLockThatRanOutDuringAPauseLeavesNone() {
    countdown.observe(0, FRESH);
    countdown.observe(2 * LEASE, 0);
    assertThat(countdown.isTimeToStop()).isTrue();
    assertThat(countdown.grace()).isZero();
  }
}
