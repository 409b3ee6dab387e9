package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.until;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Puppet;
import io.dmutex.testkit.contract.internal.run.Scene;
import java.util.concurrent.CompletableFuture;

/** Promises 1 to 4 when a client's own JVM is killed or frozen. */
final class Crashes {
  private Crashes() {}

  private static final int DEAD_WAITERS = 30;

  @Case(FAULTS)
  static void aKilledHolderAndItsWaitersDelayTheLivingByAboutOneLease(Scene s) throws Exception {
    Puppet doomed = s.moveToOtherJvm();
    String crowded = s.name("crowded");
    long token = doomed.hold(s.name());
    assertThat(s.b().admin().inspect(s.name()).map(MutexInfo::pid)).contains(doomed.jvm().pid());
    Hold bystander = s.hold(s.b().mutex(s.name("bystander")));
    Hold ahead = s.hold(s.b().mutex(crowded));
    for (int i = 0; i < DEAD_WAITERS; i++) {
      doomed.queue(crowded);
    }
    s.awaitWaiters(crowded, DEAD_WAITERS);
    CompletableFuture<Hold> behindTheDead = s.ask(s.c().mutex(crowded));
    CompletableFuture<Hold> heir = s.queue(s.c(), 1);
    assertThat(heir).isNotDone();

    doomed.jvm().kill();
    CompletableFuture<Void> released = ahead.releaseAsync();
    within(
        s.aboutOneLease(), "the living are granted", () -> heir.isDone() && behindTheDead.isDone());
    get(released);
    assertThat(get(heir).fencingToken()).isGreaterThan(token);
    get(behindTheDead).close();
    bystander.close();
  }

  @Case(FAULTS)
  static void aFrozenHolderIsInvalidAsItWakesAndItsTokenIsStale(Scene s) throws Exception {
    Puppet frozen = s.moveToOtherJvm();
    String wanted = s.name("wanted");
    long stale = frozen.hold(s.name());
    Hold ahead = s.hold(s.b().mutex(wanted));
    frozen.queue(wanted);
    s.awaitWaiters(wanted, 1);

    frozen.jvm().freeze();
    CompletableFuture<Void> released = ahead.releaseAsync();
    Hold successor = s.hold(s.b());
    Hold overtaker = s.hold(s.c().mutex(wanted));
    get(released);
    assertThat(successor.fencingToken()).isGreaterThan(stale);

    // The question is waiting when it wakes, ahead of any news from the backend.
    frozen.askIfValid();
    frozen.jvm().resume();
    assertThat(frozen.jvm().await("valid")).as("the frozen hold is valid").isEqualTo("false");
    until(
        "the frozen holder is told", () -> frozen.jvm().output().lines().anyMatch("lost"::equals));
    s.sleep(0.25);
    assertThat(frozen.jvm().output().lines())
        .as("what it says of the grant that it slept through")
        .noneMatch(line -> line.startsWith("granted"));
    overtaker.close();
    assertThat(Long.parseLong(frozen.jvm().await("granted")))
        .isGreaterThan(overtaker.fencingToken());
    s.assertBusy(s.name());
    successor.close();
  }
}
