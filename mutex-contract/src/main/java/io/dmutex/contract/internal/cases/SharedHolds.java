package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.REDLOCK;
import static io.dmutex.contract.Exemption.TOKEN_RING;
import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SHORT_WAIT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.onceAvailable;
import static io.dmutex.contract.internal.run.Waiting.since;
import static io.dmutex.contract.internal.run.Waiting.until;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexTimeoutException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;

/** Shared holds: any number at once, never beside a writer, and in the one queue. */
final class SharedHolds {
  private SharedHolds() {}

  @Case
  static void readersHoldTogetherAndExcludeAWriterUntilTheLastHasLeft(CaseContext ctx)
      throws Exception {
    Hold first = ctx.hold(reader(ctx, ctx.a()));
    Hold second = reader(ctx, ctx.b()).tryAcquire().orElseThrow();
    Hold third = ctx.hold(reader(ctx, ctx.a()));
    CompletableFuture<Hold> writer = ctx.queue(ctx.c(), 1);
    second.close();
    first.close();
    ctx.sleep(0.1);
    assertThat(writer).isNotDone();
    third.close();
    assertThat(List.of(first.fencingToken(), second.fencingToken(), third.fencingToken()))
        .allMatch(token -> token > 0 && token < writer.join().fencingToken());
  }

  @Case
  static void aWriterExcludesReaders(CaseContext ctx) throws Exception {
    Hold writer = ctx.hold(ctx.a());
    assertThat(reader(ctx, ctx.a()).tryAcquire()).isEmpty();
    assertThat(reader(ctx, ctx.b()).tryAcquire(SHORT_WAIT)).isEmpty();
    CompletableFuture<Hold> reader = ctx.ask(reader(ctx, ctx.b()));
    ctx.awaitWaiters(ctx.name(), 1);
    assertThat(reader).isNotDone();
    writer.close();
    assertThat(get(reader).fencingToken()).isGreaterThan(writer.fencingToken());
    get(reader).close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case(unless = {REDLOCK, TOKEN_RING})
  static void theReadersAtTheHeadEnterTogetherAndLaterOnesQueueBehindAWriter(CaseContext ctx)
      throws Exception {
    Hold first = ctx.hold(ctx.a());
    List<CompletableFuture<Hold>> early = new ArrayList<>();
    for (int client = 0; client < 3; client++) {
      early.add(ctx.queue(reader(ctx, ctx.client(client)), client + 1));
    }
    CompletableFuture<Hold> writer = ctx.queue(ctx.b(), 4);
    CompletableFuture<Hold> late = ctx.queue(reader(ctx, ctx.c()), 5);
    first.close();
    for (CompletableFuture<Hold> reader : early) {
      get(reader);
    }
    assertThat(reader(ctx, ctx.a()).tryAcquire()).as("a reader past the writer").isEmpty();
    assertThat(List.of(writer, late)).noneMatch(CompletableFuture::isDone);
    early.forEach(reader -> reader.join().close());
    Hold written = get(writer);
    assertThat(late).isNotDone();
    written.close();
    assertThat(get(late).fencingToken()).isGreaterThan(written.fencingToken());
  }

  @Case
  static void readersThatAlwaysOverlapDoNotStarveAWriter(CaseContext ctx) throws Exception {
    Hold reading = ctx.hold(reader(ctx, ctx.a()));
    CompletableFuture<Hold> writer = ctx.queue(ctx.c(), 1);
    long start = System.nanoTime();
    for (int turn = 0; ; turn++) {
      Optional<Hold> next = reader(ctx, ctx.client(turn % 2)).tryAcquire(SHORT_WAIT);
      reading.close();
      if (next.isEmpty()) {
        break;
      }
      reading = next.get();
      assertThat(since(start)).as("time for which readers passed").isLessThan(ctx.aboutOneLease());
    }
    get(writer).close();
  }

  @Case
  static void aWriterThatGivesUpLetsTheReadersBehindItIn(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(reader(ctx, ctx.a()));
    CompletableFuture<Hold> writer = ctx.queue(ctx.b(), 1);
    CompletableFuture<Hold> behind = ctx.ask(reader(ctx, ctx.c()));
    ctx.sleep(0.1);
    writer.cancel(false);
    get(behind).close();
    first.close();
  }

  @Case
  static void manyReadersWithShortWaitsAreNeverToldThatASharedLockIsBusy(CaseContext ctx)
      throws Exception {
    Mutex reader = reader(ctx, ctx.a());
    ctx.hold(reader);
    List<CompletableFuture<Hold>> readers = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      readers.add(reader.acquireAsync(Duration.ofMillis(1)));
    }
    for (CompletableFuture<Hold> each : readers) {
      Throwable failure = get(each.thenAccept(Hold::close).handle((done, e) -> e));
      // A starved machine may leave one without an answer, which is "unavailable".
      assertThat(failure == null || !(failure.getCause() instanceof MutexTimeoutException))
          .as("granted, or without an answer: %s", failure)
          .isTrue();
    }
  }

  @Case
  static void everySharedHoldIsRenewed(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(reader(ctx, ctx.a()));
    Hold second = ctx.hold(reader(ctx, ctx.b()));
    ctx.sleep(1.3);
    second.close();
    ctx.assertBusy(ctx.name());
    first.close();
  }

  @Case
  static void readersAndWritersUnderContentionNeverOverlap(CaseContext ctx) throws Exception {
    AtomicInteger readers = new AtomicInteger();
    AtomicInteger writers = new AtomicInteger();
    AtomicLong highestOfAll = new AtomicLong();
    AtomicLong highestWrite = new AtomicLong();
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      boolean writes = i < 2;
      Mutex mutex = writes ? ctx.client(i).mutex(ctx.name()) : reader(ctx, ctx.client(i));
      tasks.add(
          Task.run(
              () -> {
                for (int turn = 0; turn < 8; turn++) {
                  try (Hold hold = ctx.hold(mutex)) {
                    long token = hold.fencingToken();
                    (writes ? writers : readers).incrementAndGet();
                    assertThat(token).isGreaterThan((writes ? highestOfAll : highestWrite).get());
                    highestOfAll.accumulateAndGet(token, Math::max);
                    highestWrite.accumulateAndGet(writes ? token : 0, Math::max);
                    Thread.sleep(2);
                    assertThat(writers).hasValue(writes ? 1 : 0);
                    assertThat(writes && readers.get() > 0).as("a reader beside it").isFalse();
                    (writes ? writers : readers).decrementAndGet();
                  }
                }
              }));
    }
    for (Task<?> task : tasks) {
      task.get();
    }
    ctx.assertSoonFree(ctx.name());
  }

  @Case(FAULTS)
  static void aReaderThatIsCutOffIsToldFirstAndALivingOneDoesNotKeepItAlive(CaseContext ctx)
      throws Exception {
    Hold cutOff = ctx.hold(reader(ctx, ctx.a()));
    Hold living = ctx.hold(reader(ctx, ctx.b()));
    LossCounter losses = new LossCounter(cutOff);
    ctx.faults().cut();
    // A native group lists no holders while it regroups.
    within(
        ctx.aboutOneLease(),
        "only one holds",
        onceAvailable(() -> ctx.holdIds().equals(List.of(living.id()))));
    assertThat(losses.count()).as("listener calls before its hold was dropped").isOne();
    ctx.assertBusy(ctx.name());
    living.close();
    assertThat(ctx.hold(ctx.c()).fencingToken()).isGreaterThan(cutOff.fencingToken());
    assertThatThrownBy(cutOff::close).isInstanceOf(MutexLostException.class);
  }

  @Case
  static void adminShowsEveryReaderAndBreaksOneAlone(CaseContext ctx) throws Exception {
    Hold first =
        ctx.hold(ctx.a().mutex(ctx.name(), MutexOptions.defaults().withLabel("first")).shared());
    Hold second = ctx.hold(reader(ctx, ctx.c()));
    MutexInfo shown = ctx.b().admin().inspect(ctx.name()).orElseThrow();
    assertThat(shown.holdId()).isIn(first.id(), second.id());
    assertThat(shown.holders()).isEqualTo(2);
    assertThat(shown.waiters()).isZero();
    assertThat(ctx.b().admin().list(ctx.name(), 10)).singleElement().matches(MutexInfo::isShared);
    List<MutexInfo> holders = ctx.b().admin().holders(ctx.name());
    assertThat(holders).allMatch(info -> info.isShared() && info.permits().isEmpty());
    assertThat(holders).extracting(MutexInfo::label).containsExactlyInAnyOrder("first", "");
    assertThat(holders)
        .extracting(MutexInfo::token)
        .containsExactlyInAnyOrder(first.fencingToken(), second.fencingToken());

    LossCounter.breakAndAwait(ctx, ctx.name(), second);
    until("only the first holds", () -> ctx.holdIds().equals(List.of(first.id())));
    first.close();
    until("nobody holds", () -> ctx.holdIds().isEmpty());
  }

  @Case
  static void severalNamesCanBeShared(CaseContext ctx) throws Exception {
    List<String> names = List.of(ctx.name(1), ctx.name(2));
    Hold first = ctx.hold(ctx.a().allOf(names).shared());
    ctx.hold(ctx.b().allOf(names).shared()).close();
    names.forEach(ctx::assertBusy);
    first.close();
  }

  @Case
  @SuppressWarnings("LockNotBeforeTry") // The two locks overlap, which nested blocks cannot show.
  static void aWriterThatDowngradesKeepsOtherWritersOutUntilItHasGivenUpBoth(CaseContext ctx)
      throws Exception {
    Mutex writer = ctx.a().mutex(ctx.name());
    ReadWriteLock both = writer.asReadWriteLock();
    both.writeLock().lock();
    CompletableFuture<Hold> rival = ctx.queue(ctx.b(), 1);
    assertThatThrownBy(both.readLock()::unlock).isInstanceOf(IllegalMonitorStateException.class);
    both.readLock().lock();
    both.writeLock().unlock();
    assertThat(writer.isHeldByCurrentThread()).isFalse();
    assertThatThrownBy(both.writeLock()::lock).isInstanceOf(IllegalStateException.class);
    ctx.sleep(1.2);
    assertThat(writer.shared().isHeldByCurrentThread()).isTrue();
    assertThat(rival).isNotDone();
    both.readLock().unlock();
    get(rival).close();
  }

  @Case
  static void aReaderThatAsksToWriteFailsAtOnce(CaseContext ctx) throws Exception {
    Mutex writer = ctx.a().mutex(ctx.name());
    writer
        .shared()
        .call(
            MAX_WAIT,
            hold -> {
              assertThatThrownBy(() -> writer.call(MAX_WAIT, Hold::id))
                  .isInstanceOf(IllegalStateException.class)
                  .hasMessageContaining("wait for itself");
              assertThatThrownBy(writer.asLock()::tryLock)
                  .isInstanceOf(IllegalStateException.class);
              assertThatThrownBy(writer::acquire).isInstanceOf(IllegalStateException.class);
              assertThat(writer.currentHold()).isEmpty();
              return hold;
            });
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void aReaderReentersPastAWaitingWriterAndEachThreadHasItsOwnHold(CaseContext ctx)
      throws Exception {
    Mutex reader = reader(ctx, ctx.a());
    CompletableFuture<Hold> writer =
        reader.call(
            MAX_WAIT,
            outer -> {
              assertThat(Task.call(() -> reader.call(MAX_WAIT, Hold::id)).get())
                  .isNotEqualTo(outer.id());
              CompletableFuture<Hold> waiting = ctx.queue(ctx.b(), 1);
              assertThat(reader.call(Duration.ZERO, Hold::id)).isEqualTo(outer.id());
              return waiting;
            });
    get(writer).close();
  }

  private static Mutex reader(CaseContext ctx, MutexClient client) {
    return client.mutex(ctx.name()).shared();
  }
}
