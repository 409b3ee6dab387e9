package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Stage.OWN_CLIENT;
import static io.dmutex.testkit.contract.internal.run.Waiting.SLACK;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.since;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.time.Duration;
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
  static void closeFailsWaitersReleasesHoldsAndRefusesFurtherUse(Scene s) throws Exception {
    MutexClient client = s.a();
    Mutex mutex = client.mutex(s.name());
    MutexAdmin admin = client.admin();
    Hold own = s.hold(client.mutex(s.name("own")));
    Losses losses = new Losses(own);
    Hold other = s.hold(s.b());
    CompletableFuture<Hold> async = s.queue(client, 1);
    Task<Hold> blocking = Task.call(mutex::acquire);
    s.awaitWaiters(s.name(), 2);

    client.close();
    client.close();
    assertThat(losses.count()).isOne();
    assertThat(own.isValid()).isFalse();
    assertThatIllegalStateException().isThrownBy(() -> get(async));
    assertThatIllegalStateException().isThrownBy(blocking::get);
    assertThatIllegalStateException().isThrownBy(() -> client.mutex(s.name()));
    assertThatIllegalStateException().isThrownBy(mutex::tryAcquire);
    assertThatIllegalStateException().isThrownBy(mutex.asLock()::tryLock);
    assertThatIllegalStateException().isThrownBy(() -> admin.inspect(s.name()));
    assertThatThrownBy(own::close).isInstanceOf(MutexLostException.class);
    s.assertSoonFree(s.name("own"));
    other.close();
    s.assertSoonFree(s.name());
  }

  @Case(OWN_CLIENT)
  static void closeWaitsForAMinimumHold(Scene s) throws Exception {
    long start = System.nanoTime();
    s.hold(s.a().mutex(s.name(), MutexOptions.defaults().withMinHold(s.leases(0.5)))).close();
    Task<Duration> successor =
        Task.call(
            () -> {
              s.hold(s.b());
              return since(start);
            });
    s.a().close();
    assertThat(since(start)).isGreaterThanOrEqualTo(s.leases(0.5));
    assertThat(successor.get()).isGreaterThanOrEqualTo(s.leases(0.5));
  }

  @Case(OWN_CLIENT)
  static void closeLeavesNoThreadRunning(Scene s) throws Exception {
    s.a().close();
    // A new thread joins the group of the one that made it, which tells this client's from others'.
    ThreadGroup group = new ThreadGroup("one client");
    Task<Boolean> user =
        Task.call(
            group,
            () -> {
              try (MutexClient client = s.reconnect()) {
                client.addListener(event -> {});
                get(s.ask(client.mutex(s.name()))).onLost(loss -> {});
                return client.admin().inspect(s.name()).isPresent();
              }
            });
    assertThat(user.get()).isTrue();
    user.thread().join();
    assertThat(threadsOf(group)).noneMatch(name -> name.startsWith("dmutex-"));
    // A library's threads may need a moment more.
    within(s.timeout(), "these threads end: " + threadsOf(group), () -> threadsOf(group).isEmpty());
  }

  @Case(FAULTS)
  static void closeEndsInBoundedTimeWhenPacketsVanish(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    s.faults().cut();
    long start = System.nanoTime();
    s.a().close();
    // One time-out for the release, and one for the connections.
    assertThat(since(start)).isLessThan(s.timeout().multipliedBy(2).plus(s.leases(1)).plus(SLACK));
    assertThat(hold.isValid()).isFalse();
    s.hold(s.b());
  }

  private static List<String> threadsOf(ThreadGroup group) {
    Thread[] threads = new Thread[group.activeCount() + 16];
    return Arrays.stream(threads, 0, group.enumerate(threads))
        .map(Thread::getName)
        .filter(name -> !JVM_WIDE.matcher(name).lookingAt())
        .toList();
  }
}
