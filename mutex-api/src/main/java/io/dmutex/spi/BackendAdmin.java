package io.dmutex.spi;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What an operator can ask of a {@link Backend}, under the same rules of threads, arguments and
 * time-outs. The engine cancels a future that it gives up on.
 */
public interface BackendAdmin {
  /** Describes a holder of a name, best the oldest, and counts them; empty if there is none. */
  CompletableFuture<Optional<MutexInfo>> inspect(String name);

  /** Describes every holder of a name, in any order. */
  CompletableFuture<List<MutexInfo>> holders(String name);

  /** Describes a name's first living waiters, in order. The limit also bounds the server's work. */
  CompletableFuture<List<MutexWaiter>> waiters(String name, int limit);

  /**
   * Describes up to {@code limit} held names that start with the prefix, in any order.
   *
   * @param onProgress for a listing that may outlast the time-out: the engine waits for as long as
   *     each step calls it
   */
  CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress);

  /**
   * Revokes that hold if it has the name, and tells whether it did. Its renewals fail from then on,
   * and its listener hears that it is lost. The name stays taken until that attempt has ended or
   * its lease has run out. Its minimum hold ends, also if that is all that is left of it.
   */
  CompletableFuture<Boolean> breakHold(String name, String holdId);

  /**
   * Finds out whether the backend is fit for locks: its version, settings or members. The engine
   * adds a trial lock. The future fails, with the reason, if the backend cannot be reached.
   */
  CompletableFuture<List<Finding>> check();
}
