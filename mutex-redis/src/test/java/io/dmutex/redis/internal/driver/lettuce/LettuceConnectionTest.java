package io.dmutex.redis.internal.driver.lettuce;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.testkit.server.RedisServer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LettuceConnectionTest extends ClientTestBase {
  @Test
  void aCommandFromTheEventLoopDoesNotOvertakeAnEarlierOne() throws Exception {
    RedisServer server = closing(RedisServer.start());
    Deployment deployment = RedisUri.of(MutexUri.parse(server.uri())).deployment();
    Driver driver = OwnedLettuce.create(null, new Intervals(Timing.DEFAULT), new DaemonThreads());
    closing(driver::close);
    Connection connection =
        driver.connect(deployment.server(deployment.addresses().get(0)), () -> {});
    get(connection.send(Command.of("PING")));

    // Its reply comes only with the push below, so what follows it runs on the event loop.
    CompletableFuture<Result> last =
        connection
            .send(Command.of("BLPOP", "go", "0"))
            .thenCompose(
                reply -> {
                  CompletableFuture.runAsync(
                          () -> connection.send(Command.of("RPUSH", "order", "first")),
                          task -> new Thread(task).start())
                      .join();
                  return connection.send(Command.of("RPUSH", "order", "second"));
                });
    server.command("RPUSH", "go", "now");

    get(last);
    await().until(() -> server.command("LRANGE", "order", "0", "-1").size() == 2);
    assertThat(server.command("LRANGE", "order", "0", "-1")).containsExactly("first", "second");
  }
}
