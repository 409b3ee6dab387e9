package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.Exemption.REDLOCK;
import static io.dmutex.testkit.contract.Exemption.TOKEN_RING;
import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Promise 7: short outages cost nothing, and after long ones the client recovers by itself. */
final class Outages {
  private Outages() {}

  @Case(FAULTS)
  static void aHoldAndAPlaceSurviveAClosedConnection(Scene s) throws Exception {
    assertNothingIsLost(s, () -> s.faults().reset());
  }

  @Case(FAULTS)
  static void aHoldAndAPlaceSurviveAStallOfAFifthOfTheLease(Scene s) throws Exception {
    assertNothingIsLost(
        s,
        () -> {
          s.faults().stall();
          s.sleep(0.2);
          s.faults().heal();
        });
  }

  /** The client is idle, so the reply is to a renewal or a heartbeat. */
  @Case(FAULTS)
  static void oneFailedRenewalDoesNotEndRenewal(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    get(s.faults().dropNextReply());
    s.faults().heal();
    s.sleep(1.1);
    hold.ensureValid();
    s.assertBusy(s.name());
    hold.close();
  }

  @Case(FAULTS)
  static void aWaitRidesOutALongOutageAndItsHoldIsRenewed(Scene s) throws Exception {
    Hold old = s.hold(s.a());
    Losses losses = new Losses(old);
    s.faults().refuse();
    losses.await();
    CompletableFuture<Hold> again = s.ask(s.a().mutex(s.name()));
    s.sleep(0.4);
    assertThat(again).isNotDone();
    s.faults().heal();
    Hold hold = get(again);
    assertThat(hold.fencingToken()).isGreaterThan(old.fencingToken());
    s.sleep(1);
    hold.close();
  }

  /** As when a firewall forgets them: nothing tells the client but the silence. */
  @Case(FAULTS)
  static void aClientGivesUpConnectionsThatStaySilent(Scene s) throws Exception {
    Hold holder = s.hold(s.b());
    CompletableFuture<Hold> waiter = s.queue(s.a(), 1);
    s.faults().strand();
    holder.close();
    get(Ledger.release(get(waiter)));
    s.hold(s.a()).close();
  }

  @Case(FAULTS)
  static void aClientMayStartBeforeItsBackendCanBeReached(Scene s) throws Exception {
    s.a().close();
    s.faults().refuse();
    CompletableFuture<Hold> grant = s.ask(s.reconnect().mutex(s.name()));
    s.sleep(0.3);
    assertThat(grant).isNotDone();
    s.faults().heal();
    get(grant).close();
  }

  private static void assertNothingIsLost(Scene s, Task.Action outage) throws Exception {
    Hold kept = s.hold(s.a().mutex(s.name("kept")));
    Hold holder = s.hold(s.b());
    CompletableFuture<Hold> first = s.queue(s.a(), 1);
    CompletableFuture<Hold> second = s.queue(s.c(), 2);
    outage.run();
    s.sleep(1.1);
    kept.ensureValid();
    s.assertBusy(s.name("kept"));
    if (s.has(REDLOCK) || s.has(TOKEN_RING)) {
      second.cancel(false);
      Order.assertServedInOrder(holder, List.of(first));
    } else {
      Order.assertServedInOrder(holder, List.of(first, second));
    }
    kept.close();
  }
}
