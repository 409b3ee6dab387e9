package io.dmutex.redis.internal.driver;

import java.util.concurrent.CompletableFuture;

/** An open connection, on which commands run in the order sent. */
public interface Connection extends Closer {
  /**
   * Sends a command without blocking. Calls must not overlap, and the server gets the commands in
   * their order, whichever threads make them. The future never fails, but may never complete.
   */
  CompletableFuture<Result> send(Command command);
}
