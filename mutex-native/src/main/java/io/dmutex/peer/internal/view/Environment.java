package io.dmutex.peer.internal.view;

import io.dmutex.peer.internal.algorithm.Message;

/** Everything that is not deterministic. The network supplies it, or the simulator. */
public interface Environment {
  /** Reads a monotonic clock, in nanoseconds from any origin. */
  long now();

  /** Reads the wall clock, in microseconds since 1970. Exclusion never depends on it. */
  long wallMicros();

  /** Returns 64 random bits. */
  long random();

  /**
   * Sends without blocking. The message may be lost, as all are while there is no connection.
   *
   * @param peer a member's place in the list; guests have higher numbers
   */
  void send(int peer, Message message);

  /** Returns a random number that is not zero, to name something once and for all. */
  default long newId() {
    return random() | 1;
  }
}
