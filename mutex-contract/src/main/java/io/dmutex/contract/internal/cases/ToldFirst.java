package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.internal.config.Timing;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Promise 2: a holder that is cut off knows before anyone else is granted its lock. */
final class ToldFirst {
  private ToldFirst() {}

  @Case(FAULTS)
  static void aHolderWhoseTrafficVanishesIsToldFirstAndStaysLost(CaseContext ctx) throws Exception {
    assertToldFirst(ctx, Faults::cut);
  }

  /** Its renewals and its release arrive after the successor's grant. */
  @Case(FAULTS)
  static void aHolderWhoseTrafficArrivesLateIsToldFirstAndHarmsNobody(CaseContext ctx)
      throws Exception {
    assertToldFirst(ctx, Faults::stall);
  }

  @Case(FAULTS)
  static void validityCountsFromTheRequestAndNotFromASlowReply(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    ctx.delayReplies(ctx.leases(0.1));
    ctx.sleep(0.2);
    // Whatever is confirmed from now on was sent at least a tenth of a lease ago.
    Duration maxValidity = ctx.leases(0.9).minus(Timing.DEFAULT.withLease(ctx.leases(1)).margin());
    long start = System.nanoTime();
    while (since(start).compareTo(ctx.leases(0.8)) < 0) {
      assertThat(hold.remainingValidity()).isLessThanOrEqualTo(maxValidity);
      ctx.sleep(0.02);
    }
    // A lost hold shows no validity, and would pass above. A lease on, only slow replies keep it.
    hold.ensureValid();
  }

  @Case(FAULTS)
  static void aRenewalConfirmedAfterTheLeaseRevivesNothing(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    ctx.delayReplies(ctx.leases(1.05));
    ctx.sleep(1);
    assertThat(hold.isValid()).as("valid a lease after the last reply").isFalse();
    ctx.faults().heal();
    ctx.hold(ctx.a().mutex(ctx.name("later"))).close();
    assertThat(hold.isValid()).as("valid again").isFalse();
  }

  @Case(FAULTS)
  static void aGrantThatArrivesAfterItsLeaseIsNotBelieved(CaseContext ctx) throws Exception {
    GrantChecker grants = new GrantChecker();
    Hold first = grants.check(ctx.hold(ctx.b()));
    CompletableFuture<?> late = grants.checkAndRelease(ctx.queue(ctx.a(), 1));
    ctx.faults().stall();
    first.close();
    Hold third = grants.check(ctx.hold(ctx.c()));
    ctx.faults().heal();
    ctx.sleep(0.25);
    get(GrantChecker.release(third));
    get(late);
  }

  @Case(FAULTS)
  static void aWaiterWhoseLeaseEndedInTheQueueAsksAgain(CaseContext ctx) throws Exception {
    GrantChecker grants = new GrantChecker();
    Hold first = grants.check(ctx.hold(ctx.b()));
    CompletableFuture<?> expired = grants.checkAndRelease(ctx.queue(ctx.a(), 1));
    ctx.faults().cut();
    ctx.sleep(1.25);
    CompletableFuture<Hold> third = ctx.ask(ctx.c().mutex(ctx.name())).thenApply(grants::check);
    first.close();
    ctx.faults().heal();
    Hold held = get(third);
    ctx.sleep(0.25);
    held.close();
    get(expired);
  }

  private static void assertToldFirst(CaseContext ctx, Consumer<Faults> fault) throws Exception {
    Hold old = ctx.hold(ctx.a());
    LossCounter losses = new LossCounter(old);
    CompletableFuture<Hold> next =
        ctx.queue(ctx.b(), 1)
            .thenApply(
                hold -> {
                  // The listener first: asking the hold would prompt it.
                  assertThat(losses.count()).as("listener calls before the next grant").isOne();
                  assertThat(old.isValid()).as("the old hold is valid at the next grant").isFalse();
                  return hold;
                });
    fault.accept(ctx.faults());
    within(ctx.aboutOneLease(), "the waiter is granted", next::isDone);
    Hold successor = get(next);
    assertThat(successor.fencingToken()).isGreaterThan(old.fencingToken());

    ctx.faults().heal();
    ctx.hold(ctx.a().mutex(ctx.name("later"))).close();
    assertThat(old.isValid()).as("the old hold is valid after reconnecting").isFalse();
    assertThatThrownBy(old::close).isInstanceOf(MutexLostException.class);
    ctx.assertBusy(ctx.name());
    assertThat(ctx.c().admin().inspect(ctx.name()).map(MutexInfo::holdId)).contains(successor.id());
    assertThat(losses.count()).as("listener calls").isOne();
    successor.close();
  }
}
