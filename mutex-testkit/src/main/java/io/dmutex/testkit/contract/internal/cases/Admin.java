package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.SLACK;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The rules of {@link MutexAdmin}. */
final class Admin {
  private Admin() {}

  @Case
  static void inspectDescribesTheHolder(Scene s) throws Exception {
    String label = "night run: 打印机 \"1\" | a=b,c\n%s {}";
    assertThat(s.b().admin().inspect(s.name())).isEmpty();
    Instant before = Instant.now();
    Hold hold = s.hold(s.a().mutex(s.name(), MutexOptions.defaults().withLabel(label)));
    for (int i = 0; i < 3; i++) {
      MutexInfo info = s.client(i).admin().inspect(s.name()).orElseThrow();
      assertThat(info.name()).isEqualTo(s.name());
      assertThat(info.holdId()).isEqualTo(hold.id());
      assertThat(info.token()).isEqualTo(hold.fencingToken());
      assertThat(info.label()).isEqualTo(label);
      assertThat(info.host()).isNotBlank();
      assertThat(info.pid()).isEqualTo(ProcessHandle.current().pid());
      assertThat(info.since()).isBetween(before.minus(SLACK), Instant.now().plus(SLACK));
      assertThat(info.waiters()).isZero();
      assertThat(info.isForeign()).isFalse();
    }
    hold.close();
    assertThat(s.b().admin().inspect(s.name())).isEmpty();
  }

  @Case
  static void inspectDescribesAHolderThatHadToWait(Scene s) throws Exception {
    Hold first = s.hold(s.a());
    CompletableFuture<Hold> next =
        s.ask(s.b().mutex(s.name(), MutexOptions.defaults().withLabel("second")));
    s.awaitWaiters(s.name(), 1);
    first.close();
    Hold hold = get(next);
    MutexInfo info = s.c().admin().inspect(s.name()).orElseThrow();
    assertThat(info.holdId()).isEqualTo(hold.id());
    assertThat(info.token()).isEqualTo(hold.fencingToken());
    assertThat(info.label()).isEqualTo("second");
  }

  @Case
  static void listTakesAPlainPrefixAndALimit(Scene s) throws Exception {
    List<String> suffixes = List.of("*1", "/1", "/2", "/3", "[/]", "x");
    for (int i = 0; i < suffixes.size(); i++) {
      s.hold(s.client(i).mutex(s.name(suffixes.get(i))));
    }
    s.hold(s.a().mutex(s.name("/released"))).close();
    MutexAdmin admin = s.b().admin();
    assertThat(admin.list(s.name(), 100))
        .extracting(MutexInfo::name)
        .isEqualTo(suffixes.stream().map(s::name).toList());
    assertThat(admin.list(s.name("/"), 100)).hasSize(3);
    assertThat(admin.list(s.name("/"), 2)).hasSize(2);
    assertThat(admin.list(s.name("*"), 100))
        .extracting(MutexInfo::name)
        .containsExactly(s.name("*1"));
    assertThat(admin.list(s.name("["), 100))
        .extracting(MutexInfo::name)
        .containsExactly(s.name("[/]"));
    assertThat(admin.list(s.name("?"), 100)).isEmpty();
  }

  @Case
  static void breakingAHoldTellsItsHolderAndServesTheNext(Scene s) throws Exception {
    Hold stuck = s.hold(s.a());
    Losses losses = new Losses(stuck);
    CompletableFuture<Hold> next = s.queue(s.b(), 1);
    assertThat(s.c().admin().breakHold(s.name(), stuck.id())).isTrue();
    within(s.leases(0.5).plus(SLACK), "the holder is told", () -> losses.count() == 1);
    assertThat(get(next).fencingToken()).isGreaterThan(stuck.fencingToken());
  }

  @Case
  static void onlyTheHoldThatHasTheLockCanBeBroken(Scene s) throws Exception {
    MutexAdmin admin = s.c().admin();
    Hold old = s.hold(s.a());
    old.close();
    assertThat(admin.breakHold(s.name(), old.id())).isFalse();
    Hold current = s.hold(s.a());
    for (String id : List.of(old.id(), "", "*", current.id().substring(0, 8))) {
      assertThat(admin.breakHold(s.name(), id)).as("broken by id '%s'", id).isFalse();
    }
    assertThat(admin.breakHold(s.name("other"), current.id())).isFalse();
    s.assertBusy(s.name());
    current.close();
  }
}
