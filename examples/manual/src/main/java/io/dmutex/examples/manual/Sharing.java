package io.dmutex.examples.manual;

import io.dmutex.Hold;
import io.dmutex.Leadership;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;

/** The examples of {@code docs/sharing.md}. */
record Sharing(MutexClient client) {
  String read(Callable<String> search) throws Exception {
    Mutex writer = client.mutex("index");
    Mutex reader = writer.shared();
    return reader.call(Duration.ofSeconds(5), hold -> search.call());
  }

  String callPartner(Callable<String> request) throws Exception {
    Mutex permit = client.semaphore("partner-api", 5);
    return permit.call(Duration.ofSeconds(5), hold -> request.call());
  }

  void lead(BlockingQueue<Runnable> messages, CountDownLatch shutdown) throws InterruptedException {
    Mutex consumer = client.mutex("consumer", MutexOptions.defaults().withLabel("replica-1"));
    Leadership leadership =
        consumer.lead(
            hold -> {
              while (hold.isValid()) {
                messages.take().run(); // An interrupt ends this wait, and with it the term.
              }
            });
    try (leadership) {
      shutdown.await();
    }
  }

  Optional<String> leader() {
    return client.admin().inspect("consumer").map(MutexInfo::label);
  }

  void runOnceAPeriod(Runnable job) {
    MutexOptions options = MutexOptions.defaults().withMinHold(Duration.ofMinutes(9));
    Optional<Hold> turn = client.mutex("cleanup", options).tryAcquire();
    if (turn.isPresent()) {
      try {
        job.run();
      } finally {
        turn.get().close();
      }
    }
  }
}
