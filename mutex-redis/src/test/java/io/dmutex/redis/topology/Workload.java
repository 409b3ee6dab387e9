package io.dmutex.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Clients that contend for one name until closed. Any overlap, loss or falling token fails it. */
final class Workload implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> workers = new ArrayList<>();
  private final List<AtomicInteger> grants = new ArrayList<>();
  private final AtomicBoolean inside = new AtomicBoolean();
  private final AtomicLong lastToken = new AtomicLong();
  private volatile boolean stopping;

  Workload(String name, List<MutexClient> clients) {
    for (MutexClient client : clients) {
      AtomicInteger count = new AtomicInteger();
      grants.add(count);
      workers.add(threads.submit(() -> work(client, name, count)));
    }
  }

  /** Waits until every client has had so many more grants. */
  void awaitGrants(int each) {
    for (AtomicInteger count : grants) {
      int goal = count.get() + each;
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(5))
          .until(() -> count.get() >= goal || workers.stream().anyMatch(Future::isDone));
    }
  }

  @Override
  public void close() {
    stopping = true;
    threads.shutdown();
    workers.forEach(worker -> assertThat(worker).succeedsWithin(PATIENCE));
  }

  private Void work(MutexClient client, String name, AtomicInteger count) throws Exception {
    while (!stopping) {
      try (Hold hold = client.mutex(name).acquire(PATIENCE)) {
        assertThat(inside.getAndSet(true)).as("another holder is inside").isFalse();
        assertThat(hold.fencingToken()).isGreaterThan(lastToken.getAndSet(hold.fencingToken()));
        Thread.sleep(2);
        inside.set(false);
      }
      count.incrementAndGet();
    }
    return null;
  }
}
