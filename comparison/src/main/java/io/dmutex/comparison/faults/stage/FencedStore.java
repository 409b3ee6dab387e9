package io.dmutex.comparison.faults.stage;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A counter for each lock, with two marks. It refuses a reader whose token is below the highest
 * writer's, and a writer whose token is below the highest of all. A writer's read counts as a
 * write: otherwise a stale write could land between a successor's read and its write.
 */
public final class FencedStore {
  private final History history;
  private final Map<String, Long> values = new HashMap<>();
  private final Map<String, Long> highestTokens = new HashMap<>();
  private final Map<String, Long> highestWriters = new HashMap<>();

  /** Starts every counter at zero. */
  public FencedStore(History history) {
    this.history = history;
  }

  /**
   * Returns the counter to the holder of a shared hold or a permit, or nothing for a stale token.
   */
  public synchronized OptionalLong readShared(String lock, String hold, long token) {
    boolean accepted = token >= highestWriters.getOrDefault(lock, 0L);
    highestTokens.merge(lock, token, Math::max);
    long value = values.getOrDefault(lock, 0L);
    history.add(new Event.SharedRead(history.now(), lock, hold, token, value, accepted));
    return accepted ? OptionalLong.of(value) : OptionalLong.empty();
  }

  /** Returns the counter to a writer, or nothing for a stale token. */
  public synchronized OptionalLong read(String lock, long token) {
    boolean accepted = admitsWriter(lock, token);
    long value = values.getOrDefault(lock, 0L);
    history.add(new Event.Read(history.now(), lock, token, value, accepted));
    return accepted ? OptionalLong.of(value) : OptionalLong.empty();
  }

  /** Sets the counter unless the token is stale, and tells whether it did. */
  public synchronized boolean write(String lock, long token, long value) {
    boolean accepted = admitsWriter(lock, token);
    if (accepted) {
      values.put(lock, value);
    }
    history.add(new Event.Wrote(history.now(), lock, token, value, accepted));
    return accepted;
  }

  private boolean admitsWriter(String lock, long token) {
    boolean accepted = highestTokens.merge(lock, token, Math::max) == token;
    if (accepted) {
      highestWriters.put(lock, token);
    }
    return accepted;
  }
}
