package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.SLACK;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.since;
import static io.dmutex.testkit.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The rules of {@link MutexClient#allOf}. */
final class AllOf {
  private AllOf() {}

  @Case
  static void itHoldsEveryNameOnceWithATokenForEach(Scene s) throws Exception {
    List<String> names = List.of(s.name(2), s.name(1), s.name(2));
    Hold hold = s.hold(s.a().allOf(names));
    for (String name : names) {
      s.assertBusy(name);
      assertThat(s.b().admin().inspect(name).map(MutexInfo::token))
          .contains(hold.fencingToken(name));
    }
    assertThatIllegalStateException().isThrownBy(hold::fencingToken);
    hold.close();
    names.forEach(s::assertFree);
  }

  @Case
  static void itTakesAllOrNoneWithinOneDeadline(Scene s) throws Exception {
    s.hold(s.b().mutex(s.name(2)));
    Mutex all = s.a().allOf(List.of(s.name(1), s.name(2), s.name(3)));
    assertThat(all.tryAcquire()).isEmpty();
    s.assertSoonFree(s.name(1));
    long start = System.nanoTime();
    assertThat(all.tryAcquire(s.leases(0.6))).isEmpty();
    assertThat(since(start)).isBetween(s.leases(0.6), s.leases(0.6).plus(SLACK));
    s.assertSoonFree(s.name(1));
    s.assertFree(s.name(3));
  }

  @Case
  static void itAcquiresInUtf8ByteOrder(Scene s) throws Exception {
    // In UTF-16, which String.compareTo follows, these two are the other way round.
    String first = s.name("\uff21");
    String second = s.name("\ud83d\udd12");
    Hold blocker = s.hold(s.b().mutex(second));
    CompletableFuture<Hold> both = s.ask(s.a().allOf(List.of(second, first)));
    until("the first name is taken", () -> s.b().admin().inspect(first).isPresent());
    blocker.close();
    get(both).close();
  }

  @Case
  static void oppositeOrdersDoNotDeadlock(Scene s) throws Exception {
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Mutex pair = s.client(i).allOf(List.of(s.name(i), s.name((i + 1) % 3)));
      tasks.add(
          Task.run(
              () -> {
                for (int round = 0; round < 5; round++) {
                  s.hold(pair).close();
                }
              }));
    }
    for (Task<?> task : tasks) {
      task.get();
    }
  }

  @Case
  static void losingOneNameLosesTheHoldAndFreesTheRest(Scene s) throws Exception {
    Hold hold = s.hold(s.a().allOf(List.of(s.name(1), s.name(2))));
    Losses.inflict(s, s.name(2), hold);
    assertThat(hold.isValid()).isFalse();
    assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
    s.assertSoonFree(s.name(1));
  }
}
