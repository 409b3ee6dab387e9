package io.dmutex.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Clients that contend for one name until closed. Any overlap, loss or falling token fails it. */
final class Workload implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> workers = new ArrayList<>();
  private final List<AtomicInteger> grants = new ArrayList<>();

  /** Never waited for: it only notices an overlap. */
  private final ReadWriteLock inside = new ReentrantReadWriteLock();

  private final AtomicLong lastToken = new AtomicLong();
  private final AtomicLong lastWritersToken = new AtomicLong();
  private volatile boolean stopping;

  Workload(String name, List<MutexClient> clients) {
    this(name, clients, List.of());
  }

  Workload(String name, List<MutexClient> writers, List<MutexClient> readers) {
    writers.forEach(client -> start(client.mutex(name), /* writes= */ true));
    readers.forEach(client -> start(client.mutex(name).shared(), /* writes= */ false));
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

  private void start(Mutex mutex, boolean writes) {
    AtomicInteger count = new AtomicInteger();
    grants.add(count);
    workers.add(threads.submit(() -> work(mutex, writes, count)));
  }

  private Void work(Mutex mutex, boolean writes, AtomicInteger count) throws Exception {
    Lock room = writes ? inside.writeLock() : inside.readLock();
    while (!stopping) {
      try (Hold hold = mutex.acquire(PATIENCE)) {
        long token = hold.fencingToken();
        assertThat(room.tryLock()).as("no other holder is in the way").isTrue();
        assertThat(token).isGreaterThan((writes ? lastToken : lastWritersToken).get());
        lastToken.accumulateAndGet(token, Math::max);
        lastWritersToken.accumulateAndGet(writes ? token : 0, Math::max);
        Thread.sleep(2);
        room.unlock();
      }
      count.incrementAndGet();
    }
    return null;
  }
}
