package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.REDLOCK;
import static io.dmutex.contract.Exemption.TOKEN_RING;
import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Promise 7: short outages cost nothing, and after long ones the client recovers by itself. */
final class Outages {
  private Outages() {}

  @Case(FAULTS)
  static void aHoldAndAPlaceSurviveAClosedConnection(CaseContext ctx) throws Exception {
    assertNothingIsLost(ctx, () -> ctx.faults().reset());
  }

  @Case(FAULTS)
  static void aHoldAndAPlaceSurviveAStallOfAFifthOfTheLease(CaseContext ctx) throws Exception {
    assertNothingIsLost(
        ctx,
        () -> {
          ctx.faults().stall();
          ctx.sleep(0.2);
          ctx.faults().heal();
        });
  }

  /** The client is idle, so the reply is to a renewal or a heartbeat. */
  @Case(FAULTS)
  static void oneFailedRenewalDoesNotEndRenewal(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    get(ctx.faults().dropNextReply());
    ctx.faults().heal();
    ctx.sleep(1.1);
    hold.ensureValid();
    ctx.assertBusy(ctx.name());
    hold.close();
  }

  @Case(FAULTS)
  static void aWaitRidesOutALongOutageAndItsHoldIsRenewed(CaseContext ctx) throws Exception {
    Hold old = ctx.hold(ctx.a());
    LossCounter losses = new LossCounter(old);
    ctx.faults().refuse();
    losses.await();
    CompletableFuture<Hold> again = ctx.ask(ctx.a().mutex(ctx.name()));
    ctx.sleep(0.4);
    assertThat(again).isNotDone();
    ctx.faults().heal();
    Hold hold = get(again);
    assertThat(hold.fencingToken()).isGreaterThan(old.fencingToken());
    ctx.sleep(1);
    hold.close();
  }

  /** As when a firewall forgets them: nothing tells the client but the silence. */
  @Case(FAULTS)
  static void aClientGivesUpConnectionsThatStaySilent(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.b());
    CompletableFuture<Hold> waiter = ctx.queue(ctx.a(), 1);
    ctx.faults().strand();
    holder.close();
    get(GrantChecker.release(get(waiter)));
    ctx.hold(ctx.a()).close();
  }

  @Case(FAULTS)
  static void aClientMayStartBeforeItsBackendCanBeReached(CaseContext ctx) throws Exception {
    ctx.a().close();
    ctx.faults().refuse();
    CompletableFuture<Hold> grant = ctx.ask(ctx.reconnect().mutex(ctx.name()));
    ctx.sleep(0.3);
    assertThat(grant).isNotDone();
    ctx.faults().heal();
    get(grant).close();
  }

  private static void assertNothingIsLost(CaseContext ctx, Task.Action outage) throws Exception {
    Hold kept = ctx.hold(ctx.a().mutex(ctx.name("kept")));
    Hold holder = ctx.hold(ctx.b());
    CompletableFuture<Hold> first = ctx.queue(ctx.a(), 1);
    CompletableFuture<Hold> second = ctx.queue(ctx.c(), 2);
    outage.run();
    ctx.sleep(1.1);
    kept.ensureValid();
    ctx.assertBusy(ctx.name("kept"));
    if (ctx.has(REDLOCK) || ctx.has(TOKEN_RING)) {
      second.cancel(false);
      Order.assertServedInOrder(holder, List.of(first));
    } else {
      Order.assertServedInOrder(holder, List.of(first, second));
    }
    kept.close();
  }
}
