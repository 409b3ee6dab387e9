package io.dmutex.redis.internal.driver.jedis;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.driver.Results;
import io.dmutex.spi.DaemonThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Runs commands through the application's Jedis client, from threads of our own. */
public final class BorrowedJedis implements Driver {
  private final Lender lender;
  private final Pace pace;
  private final ThreadFactory threads;

  /** Set while a subscriber has one of the application's connections, even a dead one. */
  private final AtomicBoolean subscribing = new AtomicBoolean();

  private BorrowedJedis(Lender lender, Pace pace, DaemonThreads threads) {
    this.lender = lender;
    this.pace = pace;
    this.threads = threads.factory("jedis");
  }

  /** Borrows a client. */
  public static Driver of(Lender lender, Pace pace, DaemonThreads threads) {
    return new BorrowedJedis(lender, pace, threads);
  }

  @Override
  public Connection connect(Endpoint endpoint, Runnable onClosed) {
    ExecutorService worker = Executors.newSingleThreadExecutor(threads);
    return new Connection() {
      @Override
      public CompletableFuture<Result> send(Command command) {
        return CompletableFuture.supplyAsync(() -> run(command), worker);
      }

      @Override
      public void close() {
        worker.shutdownNow();
      }
    };
  }

  @Override
  public Line subscribe(
      Endpoint endpoint, byte[] channel, Consumer<byte[]> onMessage, Runnable onClosed) {
    if (lender.pool().filter(pool -> pool.getMaxTotal() == 1).isPresent()) {
      throw RedisFailure.of(Kind.DENIED, "a subscription would take the pool's only connection");
    }
    if (!subscribing.compareAndSet(false, true)) {
      throw RedisFailure.of(Kind.REFUSED, "the last subscription has not ended yet");
    }
    JedisSubscriber subscriber = new JedisSubscriber(onMessage);
    threads
        .newThread(
            () -> {
              subscriber.listen(lender, channel);
              subscribing.set(false);
              onClosed.run();
            })
        .start();
    RedisFailure failure = Results.await(subscriber.confirmed(), pace.connectTimeout()).failure();
    if (failure != null) {
      subscriber.close();
      throw failure;
    }
    return subscriber;
  }

  @Override
  public int slotOf(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }

  /** Jedis's cluster and failover clients retry; a plain pool does not. */
  @Override
  public boolean mayRepeat() {
    return lender.pool().isEmpty();
  }

  private Result run(Command command) {
    try {
      return JedisCalls.result(lender.run(command));
    } catch (RuntimeException e) {
      return Result.failed(JedisCalls.failure(e));
    }
  }
}
