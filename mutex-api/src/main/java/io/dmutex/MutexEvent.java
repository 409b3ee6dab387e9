package io.dmutex;

import io.dmutex.internal.text.Names;
import java.time.Duration;
import java.util.List;

/**
 * One step in the life of an acquisition. Each begins with {@link Type#WAITING} and goes on to one
 * outcome; after {@link Type#GRANTED} comes either {@link Type#RELEASED} or {@link Type#LOST}.
 */
public final class MutexEvent {
  /** What happened. Later releases may add types. */
  public enum Type {
    /** The lock was asked for. */
    WAITING,
    /** The lock was granted. */
    GRANTED,
    /** A single attempt found the lock busy. */
    BUSY,
    /** The wait ended while someone else had the lock. */
    TIMED_OUT,
    /** The backend did not answer, or refused. */
    UNAVAILABLE,
    /** The wait was interrupted or cancelled, or the client closed. */
    CANCELLED,
    /** The holder released the lock. */
    RELEASED,
    /** The hold was lost. */
    LOST
  }

  private final Type type;
  private final List<String> names;
  private final String label;
  private final Duration elapsed;

  /** Creates an event, as a test of a listener might. */
  public MutexEvent(Type type, List<String> names, String label, Duration elapsed) {
    this.type = type;
    this.names = List.copyOf(names);
    this.label = label;
    this.elapsed = elapsed;
  }

  /** Returns what happened. */
  public Type type() {
    return type;
  }

  /** Returns the lock's name, or all the names of an {@link MutexClient#allOf} lock. */
  public List<String> names() {
    return names;
  }

  /** Returns the {@linkplain MutexOptions#withLabel label}, or an empty string. */
  public String label() {
    return label;
  }

  /** Returns the time held for {@code RELEASED} and {@code LOST}, and otherwise the time waited. */
  public Duration elapsed() {
    return elapsed;
  }

  @Override
  public String toString() {
    return type + " " + Names.describe(names) + " after " + elapsed;
  }
}
