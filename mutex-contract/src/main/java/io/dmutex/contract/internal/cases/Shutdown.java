package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Setup.OWN_CLIENT;
import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** The rules of {@link MutexClient#close}. */
final class Shutdown {
  private Shutdown() {}

  /** Threads that the JDK and libraries start on first use, and share among all their users. */
  private static final Pattern JVM_WIDE =
      Pattern.compile(
          "ForkJoinPool|CompletableFutureDelay|globalEventExecutor|commons-pool-evictor");

  @Case(OWN_CLIENT)
  static void closeFailsWaitersReleasesHoldsAndRefusesFurtherUse(CaseContext ctx) throws Exception {
    MutexClient client = ctx.a();
    Mutex mutex = client.mutex(ctx.name());
    MutexAdmin admin = client.admin();
    Hold own = ctx.hold(client.mutex(ctx.name("own")));
    LossCounter losses = new LossCounter(own);
    Hold other = ctx.hold(ctx.b());
    CompletableFuture<Hold> async = ctx.queue(client, 1);
    Task<Hold> blocking = Task.call(mutex::acquire);
    ctx.awaitWaiters(ctx.name(), 2);

    client.close();
    client.close();
    assertThat(losses.count()).isOne();
    assertThat(own.isValid()).isFalse();
    assertThatIllegalStateException().isThrownBy(() -> get(async));
    assertThatIllegalStateException().isThrownBy(blocking::get);
    assertThatIllegalStateException().isThrownBy(() -> client.mutex(ctx.name()));
    assertThatIllegalStateException().isThrownBy(mutex::tryAcquire);
    assertThatIllegalStateException().isThrownBy(mutex.asLock()::tryLock);
    assertThatIllegalStateException().isThrownBy(() -> admin.inspect(ctx.name()));
    assertThatThrownBy(own::close).isInstanceOf(MutexLostException.class);
    ctx.assertSoonFree(ctx.name("own"));
    other.close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case(OWN_CLIENT)
  static void closeLeavesNoThreadRunning(CaseContext ctx) throws Exception {
    ctx.a().close();
    // A new thread joins the group of the one that made it, which tells this client's from others'.
    ThreadGroup group = new ThreadGroup("one client");
    Task<Boolean> user =
        Task.call(
            group,
            () -> {
              try (MutexClient client = ctx.reconnect()) {
                client.addListener(event -> {});
                get(ctx.ask(client.mutex(ctx.name()))).onLost(loss -> {});
                return client.admin().inspect(ctx.name()).isPresent();
              }
            });
    assertThat(user.get()).isTrue();
    user.thread().join();
    assertThat(threadsOf(group)).noneMatch(name -> name.startsWith("dmutex-"));
    // A library's threads may need a moment more.
    within(
        ctx.timeout(), "these threads end: " + threadsOf(group), () -> threadsOf(group).isEmpty());
  }

  @Case(FAULTS)
  static void closeEndsInBoundedTimeWhenPacketsVanish(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    ctx.faults().cut();
    long start = System.nanoTime();
    ctx.a().close();
    // One time-out for the release, and one for the connections.
    assertThat(since(start))
        .isLessThan(ctx.timeout().multipliedBy(2).plus(ctx.leases(1)).plus(SLACK));
    assertThat(hold.isValid()).isFalse();
    ctx.hold(ctx.b());
  }

  private static List<String> threadsOf(ThreadGroup group) {
    Thread[] threads = new Thread[group.activeCount() + 16];
    return Arrays.stream(threads, 0, group.enumerate(threads))
        .map(Thread::getName)
        .filter(name -> !JVM_WIDE.matcher(name).lookingAt())
        .toList();
  }
}
