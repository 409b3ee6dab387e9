package io.dmutex.redis;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import java.time.Duration;

/** The ways to hold a lock. */
public enum Form {
  EXCLUSIVE,
  SHARED,
  /** One of two. */
  PERMIT;

  public Mutex of(MutexClient client, String name) {
    return of(client, name, Duration.ZERO);
  }

  public Mutex of(MutexClient client, String name, Duration minHold) {
    MutexOptions options = MutexOptions.defaults().withMinHold(minHold);
    return switch (this) {
      case EXCLUSIVE -> client.mutex(name, options);
      case SHARED -> client.mutex(name, options).shared();
      case PERMIT -> client.semaphore(name, 2, options);
    };
  }

  /** Returns a mutex whose holds last for at least an hour. */
  public Mutex ofAnHour(MutexClient client, String name) {
    return of(client, name, Duration.ofHours(1));
  }
}
