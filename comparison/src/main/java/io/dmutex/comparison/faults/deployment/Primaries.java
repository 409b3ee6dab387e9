package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.testkit.server.RedisServer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Which Redis primary has each lock. The exception for a failover is recorded only when that is
 * seen to change, and only for the locks that moved.
 */
final class Primaries {
  private final History history;
  private final Function<String, RedisServer> primaryOf;
  private final Map<String, RedisServer> known = new HashMap<>();
  private long knownAt;

  Primaries(History history, Function<String, RedisServer> primaryOf) {
    this.history = history;
    this.primaryOf = primaryOf;
    noteOrderlyMove();
  }

  RedisServer of(String lock) {
    return primaryOf.apply(lock);
  }

  void noteFailovers() {
    long since = knownAt;
    Map<String, RedisServer> before = Map.copyOf(known);
    noteOrderlyMove();
    before.forEach(
        (lock, old) -> {
          if (!old.equals(known.get(lock))) {
            history.add(
                new Event.KeyLost(history.now(), since, lock, null, "failover from " + old));
          }
        });
  }

  /** After a move that must lose no key, and so excuses nothing. */
  void noteOrderlyMove() {
    knownAt = history.now();
    Locks.NAMES.forEach(lock -> known.put(lock, of(lock)));
  }
}
