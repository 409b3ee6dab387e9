package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.Exemption.REDIS_PRIMARY_LOSES_KEY;
import static io.dmutex.testkit.contract.internal.run.Stage.RESTART;
import static io.dmutex.testkit.contract.internal.run.Stage.RESTART_EMPTY;
import static io.dmutex.testkit.contract.internal.run.Waiting.SLACK;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.until;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Promises 1 to 3 and 7 when every server is killed and started again. */
final class Restarts {
  private Restarts() {}

  @Case(RESTART)
  static void tokensRiseAcrossARestart(Scene s) throws Exception {
    assertTokensRise(s);
  }

  @Case(RESTART)
  static void aRestartGivesNoSecondHolder(Scene s) throws Exception {
    assertNoSecondHolder(s);
  }

  @Case(RESTART_EMPTY)
  static void tokensRiseAcrossARestartWithoutData(Scene s) throws Exception {
    assertTokensRise(s);
  }

  @Case(value = RESTART_EMPTY, unless = REDIS_PRIMARY_LOSES_KEY)
  static void aRestartWithoutDataGivesNoSecondHolder(Scene s) throws Exception {
    assertNoSecondHolder(s);
  }

  @Case(RESTART_EMPTY)
  static void aHolderLearnsThatARestartTookItsLock(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    Losses losses = new Losses(hold);
    s.restartServers();
    CompletableFuture<Hold> next = s.ask(s.b().mutex(s.name()));
    // A group may rebuild the hold from what its guest reports; then nobody else may get it.
    until(
        "the hold is lost or restored",
        () -> losses.count() > 0 || next.isDone() || isRestored(s, hold));
    if (next.isDone()) {
      within(s.leases(0.5).plus(SLACK), "the holder is told", () -> losses.count() > 0);
    }
    get(Ledger.release(hold));
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  private static boolean isRestored(Scene s, Hold hold) {
    try {
      return s.c().admin().inspect(s.name()).map(MutexInfo::holdId).equals(Optional.of(hold.id()));
    } catch (MutexUnavailableException stillStarting) {
      return false;
    }
  }

  private static void assertTokensRise(Scene s) throws Exception {
    Fencing.nextToken(s, s.b());
    long before = Fencing.nextToken(s, s.a());
    s.restartServers();
    assertThat(Fencing.nextToken(s, s.b())).isGreaterThan(before);
  }

  private static void assertNoSecondHolder(Scene s) throws Exception {
    Ledger ledger = new Ledger();
    Hold holder = ledger.enter(s.hold(s.a()));
    CompletableFuture<?> waiter = ledger.pass(s.queue(s.b(), 1));
    s.restartServers();
    CompletableFuture<?> newcomer = ledger.pass(s.ask(s.c().mutex(s.name())));
    s.hold(s.c().mutex(s.name("later"))).close();
    s.sleep(0.1);
    get(Ledger.release(holder));
    get(waiter);
    get(newcomer);
  }
}
