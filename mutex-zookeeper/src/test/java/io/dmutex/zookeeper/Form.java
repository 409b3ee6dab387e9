package io.dmutex.zookeeper;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;

/** The ways to hold a name. */
enum Form {
  EXCLUSIVE,
  SHARED,
  /** One of two. */
  PERMIT;

  Mutex of(MutexClient client, String name) {
    return of(client, name, MutexOptions.defaults());
  }

  Mutex of(MutexClient client, String name, MutexOptions options) {
    return switch (this) {
      case EXCLUSIVE -> client.mutex(name, options);
      case SHARED -> client.mutex(name, options).shared();
      case PERMIT -> client.semaphore(name, 2, options);
    };
  }
}
