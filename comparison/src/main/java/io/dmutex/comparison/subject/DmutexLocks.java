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
    Mutex mutex = client.mutex(name);
    return () -> new Holding(mutex.acquire());
  }

  @Override
  public final void close() {
    client.close();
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
