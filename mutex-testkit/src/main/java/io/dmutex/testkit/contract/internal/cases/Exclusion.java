package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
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
  static void aHeldLockIsBusyForOtherClientsAndForItsOwnThread(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    assertThat(s.b().mutex(s.name()).tryAcquire()).isEmpty();
    assertThat(s.a().mutex(s.name()).tryAcquire()).isEmpty();
    assertThat(hold.isValid()).isTrue();
    hold.close();
    s.assertFree(s.name());
  }

  @Case
  static void contendersTakeTurns(Scene s) throws Exception {
    Ledger ledger = new Ledger();
    AtomicInteger balance = new AtomicInteger();
    List<Task<?>> contenders = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      MutexClient client = s.client(i);
      contenders.add(
          Task.run(
              () -> {
                for (int round = 0; round < 8; round++) {
                  try (Hold hold = s.hold(client)) {
                    ledger.enter(hold);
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

  @Case
  static void ofSimultaneousAttemptsOnANewNameAtMostOneWins(Scene s) throws Exception {
    for (int round = 0; round < 8; round++) {
      CyclicBarrier start = new CyclicBarrier(3);
      List<Task<Optional<Hold>>> attempts = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        Mutex mutex = s.client(i).mutex(s.name(round));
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
    }
  }

  @Case
  static void aLiveHolderKeepsItsLockBeyondTheLease(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    CompletableFuture<Hold> next = s.queue(s.b(), 1);
    s.sleep(1.6);
    hold.ensureValid();
    assertThat(next).isNotDone();
    hold.close();
    get(next).close();
  }

  @Case
  static void aQueueOnOneNameDoesNotBlockAnother(Scene s) throws Exception {
    s.hold(s.a());
    s.queue(s.b(), 1);
    for (int i = 0; i < 3; i++) {
      s.client(i).mutex(s.name("other")).tryAcquire().orElseThrow().close();
    }
  }

  @Case(FAULTS)
  static void contendersTakeTurnsWhileOneNetworkKeepsFailing(Scene s) throws Exception {
    Ledger ledger = new Ledger();
    AtomicBoolean over = new AtomicBoolean();
    List<Task<?>> contenders = new ArrayList<>();
    for (MutexClient client : List.of(s.a(), s.a(), s.b())) {
      contenders.add(
          Task.run(
              () -> {
                while (!over.get()) {
                  Hold hold = ledger.enter(s.hold(client));
                  s.sleep(0.02);
                  get(Ledger.release(hold));
                  s.sleep(0.01);
                }
              }));
    }
    List<Consumer<Faults>> faults =
        List.of(Faults::dropNextReply, Faults::stall, Faults::reset, Faults::cut, Faults::refuse);
    try {
      for (Consumer<Faults> fault : faults) {
        fault.accept(s.faults());
        s.sleep(0.1);
        s.faults().heal();
        s.sleep(0.15);
      }
    } finally {
      over.set(true);
    }
    for (Task<?> contender : contenders) {
      contender.get();
    }
  }
}
