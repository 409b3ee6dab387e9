package io.dmutex.comparison.faults.stage;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A counter for each lock, which refuses a token below the highest that it has seen. Reads count
 * too: otherwise a stale write could land between a successor's read and its write.
 */
public final class FencedStore {
  private final History history;
  private final Map<String, Long> values = new HashMap<>();
  private final Map<String, Long> highestTokens = new HashMap<>();

  /** Starts every counter at zero. */
  public FencedStore(History history) {
    this.history = history;
  }

  /** Returns the counter, or nothing for a stale token. */
  public synchronized OptionalLong read(String lock, long token) {
    boolean accepted = admits(lock, token);
    long value = values.getOrDefault(lock, 0L);
    history.add(new Event.Read(history.now(), lock, token, value, accepted));
    return accepted ? OptionalLong.of(value) : OptionalLong.empty();
  }

  /** Sets the counter unless the token is stale, and tells whether it did. */
  public synchronized boolean write(String lock, long token, long value) {
    boolean accepted = admits(lock, token);
    if (accepted) {
      values.put(lock, value);
    }
    history.add(new Event.Wrote(history.now(), lock, token, value, accepted));
    return accepted;
  }

  private boolean admits(String lock, long token) {
    return highestTokens.merge(lock, token, Math::max) == token;
  }
}
