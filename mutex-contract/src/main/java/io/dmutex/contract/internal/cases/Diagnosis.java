package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexWaiter;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import io.dmutex.spi.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What an operator is told: who holds, who waits, and why a hold ended. */
final class Diagnosis {
  private static final String ODD_THREAD = "pool 1;thread=/!+%zz\t\n打";

  private Diagnosis() {}

  @Case
  static void aHolderShowsItsThreadWhateverItIsCalled(CaseContext ctx) throws Exception {
    Hold odd = holdOn(ODD_THREAD, ctx, labelled(ctx.a(), ctx, "x y")).get();
    MutexInfo info = ctx.b().admin().inspect(ctx.name()).orElseThrow();
    assertThat(info.thread()).isEqualTo(ODD_THREAD);
    assertThat(info.label()).isEqualTo("x y");
    assertThat(info.host()).isEqualTo(Holder.thisProcess("").host());
    odd.close();

    String label = "打".repeat(85);
    holdOn("a" + "打".repeat(10_000) + "-7", ctx, labelled(ctx.a(), ctx, label)).get();
    info = ctx.b().admin().inspect(ctx.name()).orElseThrow();
    assertThat(info.thread()).matches("a打{15}[.]{3}打{15}-7");
    assertThat(info.label()).isEqualTo(label);
  }

  @Case
  static void waitersAreListedInOrderWithWhoAndSinceWhen(CaseContext ctx) throws Exception {
    MutexAdmin admin = ctx.b().admin();
    assertThat(admin.waiters(ctx.name(), 10)).isEmpty();
    Hold hold = ctx.hold(ctx.a());
    Instant before = Instant.now();
    Task<Hold> first = holdOn(ODD_THREAD, ctx, labelled(ctx.c(), ctx, "first"));
    awaitListed(ctx, "first");
    CompletableFuture<Hold> second = ctx.ask(labelled(ctx.a(), ctx, "second").shared());
    awaitListed(ctx, "first", "second");
    CompletableFuture<Hold> third = ctx.ask(labelled(ctx.b(), ctx, "third"));
    awaitListed(ctx, "first", "second", "third");

    // On Redlock, the next listing may be from a server that they have yet to reach.
    List<MutexWaiter> waiters = awaitListed(ctx, 2, "first", "second");
    assertThat(waiters)
        .extracting(MutexWaiter::thread, MutexWaiter::isShared)
        .containsExactly(tuple(ODD_THREAD, false), tuple("", true));
    for (MutexWaiter waiter : waiters) {
      assertThat(waiter.host()).isEqualTo(Holder.thisProcess("").host());
      assertThat(waiter.pid()).isEqualTo(ProcessHandle.current().pid());
      assertThat(waiter.since()).isBetween(before.minus(SLACK), Instant.now().plus(SLACK));
    }
    second.cancel(false);
    awaitListed(ctx, "first", "third");
    third.cancel(false);
    awaitListed(ctx, "first");
    hold.close();
    assertThat(first.get().id()).isEqualTo(waiters.get(0).id());
    awaitListed(ctx);
  }

  @Case
  static void aTimeOutNamesTheHolder(CaseContext ctx) throws Exception {
    holdOn("worker-3", ctx, labelled(ctx.a(), ctx, "export")).get();
    String holder =
        "is held by this very process: host \"%s\", pid %d, thread \"worker-3\", label \"export\", for "
            .formatted(Holder.thisProcess("").host(), ProcessHandle.current().pid());
    assertThat(timeOutOf(ctx.a().mutex(ctx.name()))).contains(holder);
    // Another client must ask the backend, and does not wait for a slow answer.
    until("it is named", () -> timeOutOf(ctx.b().mutex(ctx.name())).contains(holder));
  }

  @Case
  static void aBrokenHoldSaysThatItWasBroken(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    LossCounter.breakAndAwait(ctx, ctx.name(), hold);
    assertThatThrownBy(hold::close).hasMessageContaining("it was broken");
  }

  private static Mutex labelled(MutexClient client, CaseContext ctx, String label) {
    return client.mutex(ctx.name(), MutexOptions.defaults().withLabel(label));
  }

  private static Task<Hold> holdOn(String thread, CaseContext ctx, Mutex mutex) {
    return Task.call(
        () -> {
          Thread.currentThread().setName(thread);
          return ctx.hold(mutex);
        });
  }

  private static void awaitListed(CaseContext ctx, String... labels) throws Exception {
    awaitListed(ctx, 10, labels);
  }

  private static List<MutexWaiter> awaitListed(CaseContext ctx, int limit, String... labels)
      throws Exception {
    List<MutexWaiter> listed = new ArrayList<>();
    until(
        "the waiters are " + List.of(labels),
        () -> {
          listed.clear();
          listed.addAll(ctx.b().admin().waiters(ctx.name(), limit));
          return listed.stream().map(MutexWaiter::label).toList().equals(List.of(labels));
        });
    return listed;
  }

  private static String timeOutOf(Mutex mutex) {
    Throwable failure = catchThrowable(() -> mutex.acquire(Duration.ZERO));
    assertThat(failure).isInstanceOf(MutexTimeoutException.class);
    return String.valueOf(failure.getMessage());
  }
}
