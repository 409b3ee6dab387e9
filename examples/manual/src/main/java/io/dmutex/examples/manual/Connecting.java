package io.dmutex.examples.manual;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.examples.printer.Printer;
import io.dmutex.redis.RedisMutexBuilder;
import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.time.Duration;

/** Examples that need a server of the reader's. */
final class Connecting {
  private Connecting() {}

  static void firstLock(Printer printer) throws IOException, InterruptedException {
    try (MutexClient client = MutexClient.connect("redis://localhost:6379")) {
      try (Hold hold = client.mutex("printer-1").acquire(Duration.ofSeconds(5))) {
        printer.print(hold.fencingToken(), "Hello");
      }
    }
  }

  static MutexClient borrowing(RedisClient lettuce) {
    MutexClient locks = RedisMutexBuilder.borrowLettuce(lettuce).prefix("shop:locks:").build();
    return locks;
  }
}
