package io.dmutex.comparison.subject;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;

/** A dmutex client. */
public class DmutexLocks implements Locks {
  private final MutexClient client;

  DmutexLocks(MutexClient client) {
    this.client = client;
  }

  /** Returns the client, for what only dmutex is asked to do. */
  public final MutexClient client() {
    return client;
  }

  @Override
  public final Named named(String name) {
    return of(client.mutex(name));
  }

  @Override
  public final Named reader(String name) {
    return of(client.mutex(name).shared());
  }

  @Override
  public final Named permit(String name, int permits) {
    return of(client.semaphore(name, permits));
  }

  @Override
  public final void close() {
    client.close();
  }

  private static Named of(Mutex mutex) {
    return () -> new Holding(mutex.acquire());
  }

  private record Holding(Hold hold) implements Held {
    @Override
    public void release() {
      hold.close();
    }

    @Override
    public void onLoss(Runnable action) {
      hold.onLost(loss -> action.run());
    }
  }
}
