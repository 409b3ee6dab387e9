package io.dmutex.redis.internal.driver;

import io.dmutex.internal.lease.StoreFailure.Kind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Blocking for a result, while a connection is being set up. */
public final class Results {
  private Results() {}

  /** Waits for a result, which is a failure if none comes in time. */
  public static Result await(CompletableFuture<Result> result, long nanos) {
    try {
      return result.get(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Result.failed(RedisFailure.of(Kind.UNANSWERED, "interrupted"));
    } catch (ExecutionException | TimeoutException e) {
      return Result.failed(RedisFailure.of(Kind.UNANSWERED, "no answer on a new connection"));
    }
  }
}
