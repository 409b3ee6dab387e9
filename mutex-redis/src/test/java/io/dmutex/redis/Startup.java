package io.dmutex.redis;

import static org.awaitility.Awaitility.await;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.lease.AdminCall;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.RedisStore;
import io.dmutex.redis.internal.transport.Router;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.util.introspection.FieldSupport;

/**
 * Waits for a new client's background work to end. Until it has subscribed, a client pings and its
 * waiters poll. Then it pings again, and asks about every hold and place. A server lists the
 * subscription before any of that, so this looks inside the client.
 */
public final class Startup {
  private Startup() {}

  /** Returns the client once it has subscribed, and all that it has sent so far is answered. */
  public static MutexClient settled(MutexClient client) {
    return settled(client, 1);
  }

  /** Does the same for a Redlock client that can reach so many servers. */
  public static MutexClient settled(MutexClient client, int servers) {
    Object backend = MutexClients.backendOf(client).orElseThrow();
    LeaseDriver driver = FieldSupport.extraction().fieldValue("locks", LeaseDriver.class, backend);
    List<RedisStore> stores =
        await()
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(10))
            .atMost(Duration.ofSeconds(30))
            .until(() -> subscribedStores(driver), found -> found.size() == servers);
    for (RedisStore store : stores) {
      // Replies come in order. But the reply to a request under way may be followed by one more.
      ping(driver, store.router());
      ping(driver, store.router());
    }
    return client;
  }

  private static List<RedisStore> subscribedStores(LeaseDriver driver) {
    List<?> all = FieldSupport.extraction().fieldValue("stores", List.class, driver);
    return CompletableFuture.supplyAsync(
            () ->
                all.stream().map(RedisStore.class::cast).filter(RedisStore::isSubscribed).toList(),
            driver.scheduler())
        .join();
  }

  private static void ping(LeaseDriver driver, Router router) {
    AdminCall.Question<Answer> ping =
        callback -> router.send(Op.ping(0), Priority.URGENT, callback);
    AdminCall.run(driver.scheduler(), driver.intervals(), call -> call.ask(ping)).join();
  }
}
