package io.dmutex.cli.internal.process;

import static io.dmutex.cli.internal.system.Children.SIGNAL_OFFSET;

import java.util.Set;

/**
 * A signal that this process received.
 *
 * @param name as {@code kill -s} takes it
 * @param number as this system counts it
 */
public record Signal(String name, int number) {
  /** The signals that ask work to end. Any other is a message for the command alone. */
  private static final Set<String> STOPPING = Set.of("HUP", "INT", "TERM");

  private static final int HIGHEST_NUMBER = 64;

  /** Returns the status that a shell shows for a process that this signal ended. */
  public int exitStatus() {
    return SIGNAL_OFFSET + number;
  }

  /** Tells whether a process with this status was ended by a signal. */
  static boolean stopped(int exitStatus) {
    return exitStatus > SIGNAL_OFFSET && exitStatus <= SIGNAL_OFFSET + HIGHEST_NUMBER;
  }

  boolean stops() {
    return STOPPING.contains(name);
  }
}
