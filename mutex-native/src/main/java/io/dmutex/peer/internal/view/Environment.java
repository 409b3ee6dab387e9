package io.dmutex.peer.internal.view;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;

/** Everything that is not deterministic. The network supplies it, or the simulator. */
public interface Environment extends Clock {

  /** Reads the wall clock, in microseconds since 1970. Exclusion never depends on it. */
  long wallMicros();

  /** Returns for how many nanoseconds in all {@link #now} may have stood still. */
  long suspended();

  /** Runs the action later, as an event like any other. */
  void after(long nanos, Runnable action);

  /** Returns 64 random bits. */
  long random();

  /**
   * Sends without blocking. The message may be lost, as all are while there is no connection.
   *
   * @param peer a member's place in the list; guests have higher numbers
   */
  void send(int peer, Message message);

  /**
   * Tries a handshake with whoever is at an address, to exchange {@link Presence}s. For an address
   * in the list it does nothing, since every heartbeat already dials the members that are not
   * connected.
   */
  void poll(Address address);

  /** Returns a random number that is not zero, to name something once and for all. */
  default long newId() {
    return random() | 1;
  }
}
