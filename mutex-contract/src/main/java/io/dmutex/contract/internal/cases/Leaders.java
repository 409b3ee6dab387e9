package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.REDLOCK;
import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Setup.OWN_CLIENT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import io.dmutex.Mutex;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;

/** Elections: one term at a time, and the lock passes on only after the work has returned. */
final class Leaders {
  private Leaders() {}

  @Case
  static void oneLeadsAnyoneSeesWhoAndResigningPassesTheTermOn(CaseContext ctx) throws Exception {
    Work first = new Work();
    Work second = new Work();
    Mutex labelled = ctx.a().mutex(ctx.name(), MutexOptions.defaults().withLabel("first"));
    try (Leadership a = labelled.lead(first)) {
      long term = first.nextTerm().fencingToken();
      try (Leadership b = ctx.b().mutex(ctx.name()).lead(second)) {
        ctx.awaitWaiters(ctx.name(), 1);
        assertThat(List.of(a.isLeader(), b.isLeader())).containsExactly(true, false);
        assertThat(ctx.c().admin().inspect(ctx.name()).map(MutexInfo::label)).contains("first");
        b.resign();
        a.resign();
        assertThat(second.nextTerm().fencingToken()).isGreaterThan(term);
        assertThat(List.of(a.isLeader(), b.isLeader())).containsExactly(false, true);
      }
      assertThat(first.nextTerm().fencingToken()).as("its second term").isGreaterThan(term);
    }
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void closingWaitsForTheWorkAndKeepsTheLockMeanwhile(CaseContext ctx) throws Exception {
    Work work = Work.slowToStop();
    Leadership leadership = ctx.a().mutex(ctx.name()).lead(work);
    Hold term = work.nextTerm();
    assertThatThrownBy(term::close).isInstanceOf(UnsupportedOperationException.class);
    CompletableFuture<Hold> next = ctx.queue(ctx.b(), 1);
    Task<?> closing = Task.run(leadership::close);
    get(work.interrupted);
    ctx.sleep(1.2);
    assertThat(leadership.isLeader()).isFalse();
    assertThat(term.isValid()).isTrue();
    assertThat(List.of(next, closing.result())).noneMatch(CompletableFuture::isDone);
    work.mayReturn.complete(true);
    closing.get();
    get(next).close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case(OWN_CLIENT)
  static void closingTheClientStopsTheWorkBeforeItReleases(CaseContext ctx) throws Exception {
    Work work = Work.slowToStop();
    Leadership leadership = ctx.a().mutex(ctx.name()).lead(work);
    work.nextTerm();
    CompletableFuture<Boolean> returnedFirst =
        ctx.queue(ctx.b(), 1).thenApply(hold -> work.mayReturn.isDone());
    Task<?> closing = Task.run(ctx.a()::close);
    get(work.interrupted);
    ctx.sleep(0.2);
    work.mayReturn.complete(true);
    closing.get();
    assertThat(get(returnedFirst)).isTrue();
    Task.run(leadership::close).get();
  }

  @Case
  static void aTermThatReachesItsMaximumKeepsTheLockUntilTheWorkHasReturned(CaseContext ctx)
      throws Exception {
    Work work = Work.slowToStop();
    MutexOptions options = MutexOptions.defaults().withMaxHold(ctx.leases(0.5));
    try (Leadership leadership = ctx.a().mutex(ctx.name(), options).lead(work)) {
      Hold first = work.nextTerm();
      CompletableFuture<Hold> next = ctx.ask(ctx.b().mutex(ctx.name()));
      CompletableFuture<Boolean> returnedFirst = next.thenApply(hold -> work.mayReturn.isDone());
      get(work.interrupted);
      assertThat(leadership.isLeader()).isFalse();
      ctx.sleep(0.25);
      work.mayReturn.complete(true);
      assertThat(get(returnedFirst)).isTrue();
      get(next).close();
      assertThat(work.nextTerm().id()).isNotEqualTo(first.id());
    }
  }

  @Case(FAULTS)
  static void aLeaderThatIsCutOffIsInterruptedFirstAndReturnsOnlyByANewTerm(CaseContext ctx)
      throws Exception {
    Work work = new Work();
    try (Leadership leadership = ctx.a().mutex(ctx.name()).lead(work)) {
      work.nextTerm();
      CompletableFuture<Hold> next = ctx.queue(ctx.b(), 1);
      CompletableFuture<Boolean> toldFirst =
          next.thenApply(hold -> work.interrupted.isDone() && !leadership.isLeader());
      ctx.faults().stall();
      assertThat(get(toldFirst)).isTrue();
      ctx.faults().heal();
      ctx.sleep(0.5);
      assertThat(leadership.isLeader()).isFalse();
      assertThat(work.terms).isEmpty();
      get(next).close();
      assertThat(work.nextTerm().fencingToken()).isGreaterThan(get(next).fencingToken());
    }
  }

  @Case
  static void workThatThrowsEndsItsTermAndTheCandidateStandsAgainAfterAPause(CaseContext ctx)
      throws Exception {
    Queue<Long> tokens = new ConcurrentLinkedQueue<>();
    long start = System.nanoTime();
    LeaderWork failing =
        hold -> {
          tokens.add(hold.fencingToken());
          throw new AssertionError("on purpose");
        };
    try (Leadership leadership = ctx.a().mutex(ctx.name()).lead(failing)) {
      until(leadership + " has a second term", () -> tokens.size() >= 2);
    }
    assertThat(since(start)).isGreaterThanOrEqualTo(Duration.ofSeconds(tokens.size() - 1L));
    assertThat(List.copyOf(tokens)).isSorted().doesNotHaveDuplicates();
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void theWorkReentersItsLockAndMayCloseItsOwnLeadership(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    CompletableFuture<Leadership> own = new CompletableFuture<>();
    CompletableFuture<Boolean> sameHold = new CompletableFuture<>();
    own.complete(
        mutex.lead(
            hold -> {
              boolean same = mutex.call(Duration.ZERO, Hold::id).equals(hold.id());
              own.get().close();
              sameHold.complete(same);
            }));
    assertThat(get(sameHold)).isTrue();
    get(own).close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void aCandidateThatIsClosedLeavesTheQueueAndNeverWorks(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.b());
    Work work = new Work();
    Leadership leadership = ctx.a().mutex(ctx.name()).lead(work);
    ctx.awaitWaiters(ctx.name(), 1);
    leadership.close();
    ctx.awaitWaiters(ctx.name(), 0);
    holder.close();
    ctx.assertSoonFree(ctx.name());
    assertThat(work.terms).isEmpty();
    assertThatThrownBy(() -> ctx.a().mutex(ctx.name()).shared().lead(work))
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Case(unless = REDLOCK)
  static void onASemaphoreAsManyLeadAsThereArePermits(CaseContext ctx) throws Exception {
    Work work = new Work();
    List<Leadership> all = new ArrayList<>();
    try {
      for (int client = 0; client < 3; client++) {
        all.add(ctx.client(client).semaphore(ctx.name(), 2).lead(work));
      }
      work.nextTerm();
      work.nextTerm();
      ctx.awaitWaiters(ctx.name(), 1);
      assertThat(all).filteredOn(Leadership::isLeader).hasSize(2);
      all.stream().filter(Leadership::isLeader).findFirst().orElseThrow().close();
      work.nextTerm();
      assertThat(all).filteredOn(Leadership::isLeader).hasSize(2);
    } finally {
      all.forEach(Leadership::close);
    }
  }

  /** Works until it is interrupted. */
  private static final class Work implements LeaderWork {
    final BlockingQueue<Hold> terms = new LinkedBlockingQueue<>();
    final CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    final CompletableFuture<Boolean> mayReturn;

    Work() {
      this(CompletableFuture.completedFuture(true));
    }

    private Work(CompletableFuture<Boolean> mayReturn) {
      this.mayReturn = mayReturn;
    }

    static Work slowToStop() {
      return new Work(new CompletableFuture<>());
    }

    @Override
    public void run(Hold hold) throws Exception {
      terms.add(hold);
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException e) {
        interrupted.complete(true);
        get(mayReturn);
      }
    }

    Hold nextTerm() throws Exception {
      until("a term begins", () -> !terms.isEmpty());
      return terms.remove();
    }
  }
}
