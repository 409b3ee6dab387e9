package io.dmutex.examples.recipes.permits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.examples.recipes.Replicas;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ServerExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ServerExtension.class)
class QuotesTest {
  private final AtomicInteger asked = new AtomicInteger();
  private final CompletableFuture<Long> price = new CompletableFuture<>();
  private final Quotes.Partner partner =
      item -> {
        asked.incrementAndGet();
        return price.join();
      };

  @Test
  void fiveOfEightCallsOnTwoReplicasRunAtOnceAndTheRestFollow(RedisServer redis) throws Exception {
    ExecutorService callers = Executors.newCachedThreadPool();
    try (var first = Replicas.start(redis, Quotes.class, partner);
        var second = Replicas.start(redis, Quotes.class, partner)) {
      List<Future<Long>> calls = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        Quotes quotes = (i % 2 == 0 ? first : second).getBean(Quotes.class);
        String item = "item-" + i;
        calls.add(callers.submit(() -> quotes.priceOf(item)));
      }

      MutexAdmin admin = first.getBean(MutexClient.class).admin();
      try {
        await()
            .atMost(Duration.ofSeconds(60))
            .untilAsserted(
                () -> {
                  assertThat(admin.inspect("partner-api").map(MutexInfo::waiters)).contains(3);
                  assertThat(asked).hasValue(5);
                });
      } finally {
        price.complete(42L);
      }

      for (Future<Long> call : calls) {
        assertThat(call.get()).isEqualTo(42);
      }
    } finally {
      callers.shutdown();
    }
  }
}
