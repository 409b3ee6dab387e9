package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The rules of {@link MutexAdmin}. */
final class Admin {
  private Admin() {}

  @Case
  static void inspectDescribesTheHolder(CaseContext ctx) throws Exception {
    String label = "night run: 打印机 \"1\" | a=b,c\n%s {}";
    assertThat(ctx.b().admin().inspect(ctx.name())).isEmpty();
    Instant before = Instant.now();
    Hold hold = ctx.hold(ctx.a().mutex(ctx.name(), MutexOptions.defaults().withLabel(label)));
    for (int i = 0; i < 3; i++) {
      MutexInfo info = ctx.client(i).admin().inspect(ctx.name()).orElseThrow();
      assertThat(info.name()).isEqualTo(ctx.name());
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
    assertThat(ctx.b().admin().inspect(ctx.name())).isEmpty();
  }

  @Case
  static void inspectDescribesAHolderThatHadToWait(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    CompletableFuture<Hold> next =
        ctx.ask(ctx.b().mutex(ctx.name(), MutexOptions.defaults().withLabel("second")));
    ctx.awaitWaiters(ctx.name(), 1);
    first.close();
    Hold hold = get(next);
    MutexInfo info = ctx.c().admin().inspect(ctx.name()).orElseThrow();
    assertThat(info.holdId()).isEqualTo(hold.id());
    assertThat(info.token()).isEqualTo(hold.fencingToken());
    assertThat(info.label()).isEqualTo("second");
  }

  @Case
  static void listTakesAPlainPrefixAndALimit(CaseContext ctx) throws Exception {
    List<String> suffixes = List.of("*1", "/1", "/2", "/3", "[/]", "x");
    for (int i = 0; i < suffixes.size(); i++) {
      ctx.hold(ctx.client(i).mutex(ctx.name(suffixes.get(i))));
    }
    ctx.hold(ctx.a().mutex(ctx.name("/released"))).close();
    MutexAdmin admin = ctx.b().admin();
    assertThat(admin.list(ctx.name(), 100))
        .extracting(MutexInfo::name)
        .isEqualTo(suffixes.stream().map(ctx::name).toList());
    assertThat(admin.list(ctx.name("/"), 100)).hasSize(3);
    assertThat(admin.list(ctx.name("/"), 2)).hasSize(2);
    assertThat(admin.list(ctx.name("*"), 100))
        .extracting(MutexInfo::name)
        .containsExactly(ctx.name("*1"));
    assertThat(admin.list(ctx.name("["), 100))
        .extracting(MutexInfo::name)
        .containsExactly(ctx.name("[/]"));
    assertThat(admin.list(ctx.name("?"), 100)).isEmpty();
  }

  @Case
  static void breakingAHoldTellsItsHolderBeforeItServesTheNext(CaseContext ctx) throws Exception {
    Hold stuck = ctx.hold(ctx.a());
    LossCounter losses = new LossCounter(stuck);
    CompletableFuture<Hold> next = ctx.queue(ctx.b(), 1);
    CompletableFuture<Boolean> overlapped = next.thenApply(hold -> stuck.isValid());
    assertThat(ctx.c().admin().breakHold(ctx.name(), stuck.id())).isTrue();
    within(ctx.leases(0.5).plus(SLACK), "the holder is told", () -> losses.count() == 1);
    assertThat(get(overlapped)).as("the broken hold was valid beside the next").isFalse();
    assertThat(get(next).fencingToken()).isGreaterThan(stuck.fencingToken());
  }

  @Case
  static void onlyTheHoldThatHasTheLockCanBeBroken(CaseContext ctx) throws Exception {
    MutexAdmin admin = ctx.c().admin();
    Hold old = ctx.hold(ctx.a());
    old.close();
    assertThat(admin.breakHold(ctx.name(), old.id())).isFalse();
    Hold current = ctx.hold(ctx.a());
    for (String id : List.of(old.id(), "", "*", current.id().substring(0, 8))) {
      assertThat(admin.breakHold(ctx.name(), id)).as("broken by id '%s'", id).isFalse();
    }
    assertThat(admin.breakHold(ctx.name("other"), current.id())).isFalse();
    ctx.assertBusy(ctx.name());
    current.close();
  }
}
