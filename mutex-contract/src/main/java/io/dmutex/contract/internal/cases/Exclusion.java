package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import io.dmutex.testkit.proxy.Faults;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Promise 1: at no instant are two holds on one name valid. */
final class Exclusion {
  private Exclusion() {}

  @Case
  static void aHeldLockIsBusyForOtherClientsAndForItsOwnThread(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    // Client c, which assertFree uses too: another client could still see this refused attempt.
    assertThat(ctx.c().mutex(ctx.name()).tryAcquire()).isEmpty();
    assertThat(ctx.a().mutex(ctx.name()).tryAcquire()).isEmpty();
    assertThat(hold.isValid()).isTrue();
    hold.close();
    ctx.assertFree(ctx.name());
  }

  @Case
  static void contendersTakeTurns(CaseContext ctx) throws Exception {
    GrantChecker grants = new GrantChecker();
    AtomicInteger balance = new AtomicInteger();
    List<Task<?>> contenders = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      MutexClient client = ctx.client(i);
      contenders.add(
          Task.run(
              () -> {
                for (int round = 0; round < 8; round++) {
                  try (Hold hold = ctx.hold(client)) {
                    grants.check(hold);
                    int read = balance.get();
                    Thread.sleep(1);
                    balance.set(read + 1);
                  }
                }
              }));
    }
    for (Task<?> contender : contenders) {
      contender.get();
    }
    assertThat(balance).hasValue(6 * 8);
  }

  /** All three may give way to each other, but such a round shows nothing and does not count. */
  @Case
  static void ofSimultaneousAttemptsOnANewNameAtMostOneWins(CaseContext ctx) throws Exception {
    int won = 0;
    for (int round = 0; round < 40 && won < 8; round++) {
      CyclicBarrier start = new CyclicBarrier(3);
      List<Task<Optional<Hold>>> attempts = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        Mutex mutex = ctx.client(i).mutex(ctx.name(round));
        attempts.add(
            Task.call(
                () -> {
                  start.await();
                  return mutex.tryAcquire();
                }));
      }
      List<Hold> winners = new ArrayList<>();
      for (Task<Optional<Hold>> attempt : attempts) {
        attempt.get().ifPresent(winners::add);
      }
      winners.forEach(Hold::close);
      assertThat(winners).hasSizeLessThanOrEqualTo(1);
      won += winners.size();
    }
    assertThat(won).as("rounds with a winner").isEqualTo(8);
  }

  @Case
  static void aLiveHolderKeepsItsLockBeyondTheLease(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    CompletableFuture<Hold> next = ctx.queue(ctx.b(), 1);
    ctx.sleep(1.6);
    hold.ensureValid();
    assertThat(next).isNotDone();
    hold.close();
    get(next).close();
  }

  @Case
  static void aQueueOnOneNameDoesNotBlockAnother(CaseContext ctx) throws Exception {
    ctx.hold(ctx.a());
    ctx.queue(ctx.b(), 1);
    for (int i = 0; i < 3; i++) {
      ctx.client(i).mutex(ctx.name("other")).tryAcquire().orElseThrow().close();
    }
  }

  @Case(FAULTS)
  static void contendersTakeTurnsWhileOneNetworkKeepsFailing(CaseContext ctx) throws Exception {
    GrantChecker grants = new GrantChecker();
    AtomicBoolean over = new AtomicBoolean();
    List<Task<?>> contenders = new ArrayList<>();
    for (MutexClient client : List.of(ctx.a(), ctx.a(), ctx.b())) {
      contenders.add(
          Task.run(
              () -> {
                while (!over.get()) {
                  Hold hold = grants.check(ctx.hold(client));
                  ctx.sleep(0.02);
                  get(GrantChecker.release(hold));
                  ctx.sleep(0.01);
                }
              }));
    }
    List<Consumer<Faults>> faults =
        List.of(Faults::dropNextReply, Faults::stall, Faults::reset, Faults::cut, Faults::refuse);
    try {
      for (Consumer<Faults> fault : faults) {
        fault.accept(ctx.faults());
        ctx.sleep(0.1);
        ctx.faults().heal();
        ctx.sleep(0.15);
      }
    } finally {
      over.set(true);
    }
    for (Task<?> contender : contenders) {
      contender.get();
    }
  }
}
