package io.dmutex.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.testkit.server.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Listens on one channel, as other software would. */
public final class Subscription implements AutoCloseable {
  private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
  private final RedisClient client;

  public Subscription(RedisServer server, String channel) {
    client = RedisClient.create(server.uri());
    StatefulRedisPubSubConnection<String, String> connection = client.connectPubSub();
    connection.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(String from, String message) {
            messages.add(message);
          }
        });
    connection.sync().subscribe(channel);
  }

  public String next() throws InterruptedException {
    return messages.poll(30, SECONDS);
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
