package io.dmutex.cli.internal.process;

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

  /** HUP, INT and TERM have these numbers on every system. */
  private static final Set<Integer> STOPPING_NUMBERS = Set.of(1, 2, 15);

  private static final int SHELL_OFFSET = 128;

  /** Returns the status that a shell shows for a process that this signal ended. */
  public int exitStatus() {
    return SHELL_OFFSET + number;
  }

  /** Tells whether a process with this status was asked to end. */
  static boolean stopped(int exitStatus) {
    return STOPPING_NUMBERS.contains(exitStatus - SHELL_OFFSET);
  }

  boolean stops() {
    return STOPPING.contains(name);
  }
}
