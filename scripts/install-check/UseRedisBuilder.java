import io.dmutex.redis.RedisMutexBuilder;
import io.lettuce.core.RedisClient;
import java.time.Duration;

/** The builder names Jedis in its methods, and must work for those who do not have it. */
public final class UseRedisBuilder {
  private UseRedisBuilder() {}

  public static void main(String[] args) throws InterruptedException {
    if (UseRedisBuilder.class.getResource("/redis/clients/jedis/Jedis.class") != null) {
      throw new IllegalStateException("Jedis is on the class path");
    }
    try (RedisClient lettuce = RedisClient.create(args[0])) {
      TakeLock.check(
          "through RedisMutexBuilder, without Jedis,",
          RedisMutexBuilder.borrowLettuce(lettuce).build(),
          RedisMutexBuilder.fromUri(args[0]).timeout(Duration.ofSeconds(30)).build());
    }
  }
}
