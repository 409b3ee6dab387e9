package io.dmutex.examples.manual;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.locks.Lock;

/** The examples of {@code docs/usage.md}. */
record Usage(MutexClient client) {
  long call(Mutex mutex) throws InterruptedException {
    long token = mutex.call(Duration.ofSeconds(5), hold -> work(hold));
    return token;
  }

  boolean runUntilLost(Mutex mutex, RunnableFuture<?> job) throws InterruptedException {
    try (Hold hold = mutex.acquire(Duration.ofSeconds(5))) {
      hold.onLost(loss -> job.cancel(true));
      job.run();
    } catch (MutexLostException e) {
      // Closing a lost hold throws, so that a loss cannot pass unnoticed.
      return false;
    }
    return true;
  }

  CompletableFuture<String> withoutBlocking(Mutex mutex) {
    CompletableFuture<String> receipt =
        mutex.callAsync(Duration.ofSeconds(5), hold -> charge(hold.fencingToken()));
    return receipt;
  }

  List<Long> severalNames() throws InterruptedException {
    Mutex both = client.allOf(List.of("account:7", "account:42"));
    try (Hold hold = both.acquire(Duration.ofSeconds(5))) {
      return List.of(hold.fencingToken("account:7"), hold.fencingToken("account:42"));
    }
  }

  void asLock(Runnable job) {
    Lock lock = client.mutex("report").asLock();
    lock.lock();
    try {
      job.run();
    } finally {
      lock.unlock();
    }
  }

  boolean reenter(Mutex mutex) throws InterruptedException {
    Lock lock = mutex.asLock();
    lock.lock();
    try {
      long outer = mutex.currentHold().orElseThrow().fencingToken();
      long inner = mutex.call(Duration.ofSeconds(5), Hold::fencingToken); // Does not wait.
      return inner == outer && mutex.isHeldByCurrentThread(); // True.
    } finally {
      lock.unlock(); // Only this frees the lock.
    }
  }

  Mutex withOptions() {
    MutexOptions options =
        MutexOptions.defaults().withLabel("nightly report").withMaxHold(Duration.ofHours(1));
    Mutex mutex = client.mutex("report", options);
    return mutex;
  }

  void breakHoldsFromBefore(Instant tooOld) {
    for (MutexInfo info : client.admin().list("report", 100)) {
      if (info.since().isBefore(tooOld)) {
        client.admin().breakHold(info.name(), info.holdId());
      }
    }
  }

  private static long work(Hold hold) {
    return hold.fencingToken();
  }

  private static CompletableFuture<String> charge(long token) {
    return CompletableFuture.completedFuture("charged with token " + token);
  }
}
