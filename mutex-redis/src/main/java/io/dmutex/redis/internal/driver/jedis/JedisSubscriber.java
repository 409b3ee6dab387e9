package io.dmutex.redis.internal.driver.jedis;

import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import redis.clients.jedis.BinaryJedisPubSub;

/**
 * A subscription on one of the application's pooled connections. It ends only by unsubscribing,
 * exactly once: an interrupt would return the connection to the pool still subscribed, and a second
 * request would leave its reply for the connection's next user.
 */
final class JedisSubscriber extends BinaryJedisPubSub implements Line {
  private final Consumer<byte[]> onMessage;
  private final CompletableFuture<Result> confirmed = new CompletableFuture<>();
  private boolean listening;
  private boolean closed;

  JedisSubscriber(Consumer<byte[]> onMessage) {
    this.onMessage = onMessage;
  }

  CompletableFuture<Result> confirmed() {
    return confirmed;
  }

  /** Blocks for as long as the subscription lasts. */
  void listen(Lender lender, byte[] channel) {
    try {
      lender.subscribe(this, channel);
    } catch (RuntimeException e) {
      confirmed.complete(Result.failed(JedisCalls.failure(e)));
    }
    synchronized (this) {
      listening = false;
    }
  }

  @Override
  public void onSubscribe(byte[] channel, int subscriptions) {
    synchronized (this) {
      listening = true;
      if (closed) {
        close();
      }
    }
    confirmed.complete(Result.of(List.of()));
  }

  @Override
  public void onMessage(byte[] channel, byte[] message) {
    onMessage.accept(message);
  }

  /** Waits for {@link #close} to finish its write, before the connection goes back to the pool. */
  @Override
  public synchronized void onUnsubscribe(byte[] channel, int subscriptions) {
    listening = false;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (listening) {
      listening = false;
      try {
        unsubscribe();
      } catch (RuntimeException e) {
        // The connection is broken, which ends the subscription too.
      }
    }
  }
}
