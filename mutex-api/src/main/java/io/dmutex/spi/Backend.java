package io.dmutex.spi;

import io.dmutex.MutexInfo;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One client's link to whatever decides who holds a lock. It queues an attempt, reports its grant,
 * keeps it alive and ends it; the engine does the rest.
 *
 * <p>Methods are called from any thread, perhaps an interrupted one, and from within the backend's
 * own calls on an {@link Attempt}. Only {@link #close} may block. Arguments are already checked.
 *
 * <p>The engine bounds every future by {@link Timing#timeout()} and cancels an admin future that it
 * gives up on. A failed future's message is shown to the user, so it holds no secret.
 */
public interface Backend extends AutoCloseable {
  /** Returns the lease and time-out that this client was given. */
  Timing timing();

  /** Says where the backend is, for messages, as in "Redis at localhost:6379". No secrets. */
  String describe();

  /**
   * Asks for the attempt's lock, retrying through outages, and keeps the place or the grant alive
   * until the ticket is ended. Attempts on one name should queue in the order of these calls.
   */
  Ticket request(Attempt attempt);

  /** Describes the holder of a name; empty if there is none. */
  CompletableFuture<Optional<MutexInfo>> inspect(String name);

  /** Describes up to {@code limit} held names that start with the prefix, in any order. */
  CompletableFuture<List<MutexInfo>> list(String prefix, int limit);

  /** Frees the name only if that hold has it, and tells whether it did. */
  CompletableFuture<Boolean> breakHold(String name, String holdId);

  /**
   * Finds out whether the backend is fit for locks: its version, permissions, settings or members.
   * The future fails, with the reason, if the backend cannot be reached.
   */
  default CompletableFuture<List<Finding>> check() {
    return CompletableFuture.completedFuture(List.of());
  }

  /**
   * Closes connections and stops threads, in bounded time. The engine has ended every ticket by
   * then, and given the backend its time-out to confirm that.
   */
  @Override
  void close();
}
