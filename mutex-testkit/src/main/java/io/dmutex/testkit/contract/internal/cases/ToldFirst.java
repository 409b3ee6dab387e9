package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.since;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.proxy.Faults;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Promise 2: a holder that is cut off knows before anyone else is granted its lock. */
final class ToldFirst {
  private ToldFirst() {}

  @Case(FAULTS)
  static void aHolderWhoseTrafficVanishesIsToldFirstAndStaysLost(Scene s) throws Exception {
    assertToldFirst(s, Faults::cut);
  }

  /** Its renewals and its release arrive after the successor's grant. */
  @Case(FAULTS)
  static void aHolderWhoseTrafficArrivesLateIsToldFirstAndHarmsNobody(Scene s) throws Exception {
    assertToldFirst(s, Faults::stall);
  }

  @Case(FAULTS)
  static void validityCountsFromTheRequestAndNotFromASlowReply(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    s.delayReplies(s.leases(0.25));
    s.sleep(0.25);
    // Whatever is confirmed from now on was sent at least a quarter of a lease ago.
    long start = System.nanoTime();
    while (since(start).compareTo(s.leases(0.75)) < 0) {
      assertThat(hold.remainingValidity()).isLessThanOrEqualTo(s.leases(0.75));
      s.sleep(0.02);
    }
  }

  @Case(FAULTS)
  static void aRenewalConfirmedAfterTheLeaseRevivesNothing(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    s.delayReplies(s.leases(1.05));
    s.sleep(1);
    assertThat(hold.isValid()).as("valid a lease after the last reply").isFalse();
    s.faults().heal();
    s.hold(s.a().mutex(s.name("later"))).close();
    assertThat(hold.isValid()).as("valid again").isFalse();
  }

  @Case(FAULTS)
  static void aGrantThatArrivesAfterItsLeaseIsNotBelieved(Scene s) throws Exception {
    Ledger ledger = new Ledger();
    Hold first = ledger.enter(s.hold(s.b()));
    CompletableFuture<?> late = ledger.pass(s.queue(s.a(), 1));
    s.faults().stall();
    first.close();
    Hold third = ledger.enter(s.hold(s.c()));
    s.faults().heal();
    s.sleep(0.25);
    get(Ledger.release(third));
    get(late);
  }

  @Case(FAULTS)
  static void aWaiterWhoseLeaseEndedInTheQueueAsksAgain(Scene s) throws Exception {
    Ledger ledger = new Ledger();
    Hold first = ledger.enter(s.hold(s.b()));
    CompletableFuture<?> expired = ledger.pass(s.queue(s.a(), 1));
    s.faults().cut();
    s.sleep(1.25);
    CompletableFuture<Hold> third = s.ask(s.c().mutex(s.name())).thenApply(ledger::enter);
    first.close();
    s.faults().heal();
    Hold held = get(third);
    s.sleep(0.25);
    held.close();
    get(expired);
  }

  private static void assertToldFirst(Scene s, Consumer<Faults> fault) throws Exception {
    Hold old = s.hold(s.a());
    Losses losses = new Losses(old);
    CompletableFuture<Hold> next =
        s.queue(s.b(), 1)
            .thenApply(
                hold -> {
                  // The listener first: asking the hold would prompt it.
                  assertThat(losses.count()).as("listener calls before the next grant").isOne();
                  assertThat(old.isValid()).as("the old hold is valid at the next grant").isFalse();
                  return hold;
                });
    fault.accept(s.faults());
    within(s.aboutOneLease(), "the waiter is granted", next::isDone);
    Hold successor = get(next);
    assertThat(successor.fencingToken()).isGreaterThan(old.fencingToken());

    s.faults().heal();
    s.hold(s.a().mutex(s.name("later"))).close();
    assertThat(old.isValid()).as("the old hold is valid after reconnecting").isFalse();
    assertThatThrownBy(old::close).isInstanceOf(MutexLostException.class);
    s.assertBusy(s.name());
    assertThat(s.c().admin().inspect(s.name()).map(MutexInfo::holdId)).contains(successor.id());
    assertThat(losses.count()).as("listener calls").isOne();
    successor.close();
  }
}
