package io.dmutex.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.internal.config.MutexUri;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ServerExtension.class)
class RedisServerTest {
  @Test
  void comesBackOnItsAddressWithOrWithoutData(@Dedicated RedisServer redis) {
    redis.command("SET", "stopped", "打印机");
    redis.stop();
    assertThatThrownBy(() -> redis.command("PING")).isInstanceOf(UncheckedIOException.class);
    redis.restart();
    redis.command("SET", "killed", "b");
    redis.kill();
    assertThat(redis.isRunning()).isFalse();
    redis.restart();
    assertThat(redis.command("MGET", "stopped", "absent", "killed")).containsExactly("打印机", "b");

    redis.restartEmpty();

    assertThat(redis.command("DBSIZE")).containsExactly("0");
  }

  @Test
  void takesAPasswordAndArguments() {
    String password = "p@ss w/rd+?%";
    try (RedisServer redis =
        RedisServer.builder().password(password).arguments("--maxclients", "77").start()) {
      assertThat(redis.command("CONFIG", "GET", "requirepass")).contains(password);
      assertThat(redis.command("CONFIG", "GET", "maxclients")).contains("77");
      assertThat(MutexUri.parse(redis.uri()).password()).contains(password);
      assertThat(redis.toString()).doesNotContain("p@ss");
    }
  }

  @Test
  void sharesOneServerUnlessADedicatedOneIsAskedFor(
      RedisServer shared, RedisServer again, @Dedicated RedisServer own) {
    assertThat(shared).isSameAs(again).isNotSameAs(own);
    assertThatThrownBy(() -> shared.command("NONSENSE")).hasMessageContaining("unknown command");
  }

  @Test
  void aFailedStartQuotesTheServer() {
    assertThatThrownBy(() -> RedisServer.builder().local().arguments("--no-such", "x").start())
        .hasMessageContaining("did not start")
        .hasMessageContaining("no-such");
  }

  @Test
  void aMissingProgramSaysWhatToInstall() throws IOException {
    LocalRedis missing = new LocalRedis("dmutex-no-such-redis-server", List.of(), List.of());
    assertThatThrownBy(missing::start).hasMessageContaining("Install Redis");
    missing.erase();
  }
}
