package io.dmutex.contract.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** What this repository's own tests share. It closes whatever a test opened, the last first. */
public abstract class ClientTestBase {
  /** For what must happen: long enough for a loaded machine. */
  protected static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

  /** For subclasses. */
  protected ClientTestBase() {}

  /** Called by JUnit. */
  @AfterEach
  protected final void closeWhatWasOpened() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  /** Starts a patient wait for a condition. */
  protected static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE);
  }

  /** Waits patiently for a result. */
  protected static <T> T get(CompletableFuture<T> future) throws Exception {
    return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Queues a waiter behind a holder, and returns once the backend counts it. */
  protected static CompletableFuture<Hold> queue(MutexClient client, String name) {
    int before = waiters(client, name);
    CompletableFuture<Hold> waiter = client.mutex(name).acquireAsync(PATIENCE.multipliedBy(2));
    await().until(() -> waiters(client, name) > before);
    return waiter;
  }

  /** Counts the waiters for a name that is held. */
  protected static int waiters(MutexClient client, String name) {
    return client.admin().inspect(name).map(MutexInfo::waiters).orElseThrow();
  }

  /** Passes a lock from one client to another that waits for it, and frees it. */
  protected static void assertHandsOver(MutexClient from, MutexClient to, String name)
      throws Exception {
    Hold first = from.mutex(name).acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(to, name);
    assertThat(second).isNotDone();
    first.close();
    try (Hold hold = get(second)) {
      assertThat(hold.fencingToken()).isGreaterThan(first.fencingToken());
    }
  }

  /**
   * Releases the first hold, and has the lock pass along one client's row of waiters while its
   * network stalls. The last waiter is another client's, and must be served only afterwards.
   */
  protected static void assertPassesAlongWhileStalled(
      Faults network, Hold first, List<CompletableFuture<Hold>> row, CompletableFuture<Hold> last)
      throws Exception {
    first.close();
    get(row.get(0));

    network.stall();
    List<CompletableFuture<Void>> releases = new ArrayList<>();
    List<Long> tokens = new ArrayList<>(List.of(first.fencingToken()));
    for (CompletableFuture<Hold> next : row) {
      tokens.add(get(next).fencingToken());
      releases.add(get(next).releaseAsync());
    }
    CompletableFuture<Void> lastRelease = releases.remove(releases.size() - 1);
    assertThat(releases).allSatisfy(release -> assertThat(release).succeedsWithin(PATIENCE));
    assertThat(lastRelease).as("the release that passes nothing on").isNotDone();
    assertThat(last).isNotDone();
    network.heal();
    tokens.add(get(last).fencingToken());

    assertThat(tokens).isSorted().doesNotHaveDuplicates();
    get(last).close();
  }

  /** Has the resource closed after the test. */
  protected final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Opens a client with further options, such as {@code lease=3s}. */
  protected final MutexClient connect(String uri, String... options) {
    return closing(MutexClient.connect(Uris.with(uri, String.join("&", options))));
  }
}
