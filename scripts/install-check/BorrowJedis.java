import io.dmutex.redis.RedisMutexBuilder;
import java.net.URI;
import java.time.Duration;
import redis.clients.jedis.RedisClient;

/** Borrowing reads the client's private fields, which the module path must allow. */
public final class BorrowJedis {
  private BorrowJedis() {}

  public static void main(String[] args) throws InterruptedException {
    try (RedisClient jedis = RedisClient.create(URI.create(args[0]))) {
      TakeLock.check(
          "through a borrowed Jedis",
          RedisMutexBuilder.borrowJedis(jedis).build(),
          RedisMutexBuilder.fromUri(args[0]).timeout(Duration.ofSeconds(30)).build());
    }
  }
}
