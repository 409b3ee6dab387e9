package io.dmutex.cli.internal.system;

import java.util.HashMap;
import java.util.Map;

/** Signals and collects the processes that {@link Launcher} started, and the orphans they left. */
public final class Children {
  /** The status of a child that a signal has stopped, and that may yet go on. */
  public static final int STOPPED = -1;

  /** What a shell adds to the number of the signal that ended a process. */
  public static final int SIGNAL_OFFSET = 128;

  private static final int SIGNAL_BITS = 0x7f;

  private Children() {}

  /** Returns the children that have ended or stopped since the last call, with a shell's status. */
  public static Map<Long, Integer> collect() {
    Map<Long, Integer> statuses = new HashMap<>();
    int[] status = new int[1];
    while (true) {
      long pid = Libc.waitpid(-1, status, Libc.WNOHANG | Libc.WUNTRACED);
      if (pid <= 0) {
        return statuses;
      }
      statuses.put(pid, decode(status[0]));
    }
  }

  private static int decode(int status) {
    return switch (status & SIGNAL_BITS) {
      case 0 -> status >> 8 & 0xff;
      case SIGNAL_BITS -> STOPPED;
      default -> SIGNAL_OFFSET + (status & SIGNAL_BITS);
    };
  }

  /** Sends a signal. Java itself can send only TERM and KILL. */
  public static void signal(long pid, int number) {
    Libc.kill((int) pid, number);
  }

  /** Kills a process group of our children, and collects them. */
  public static void killGroup(long group) {
    Libc.kill((int) -group, Libc.SIGKILL);
    int[] status = new int[1];
    while (Libc.waitpid((int) -group, status, 0) > 0) {
      // Until none is left.
    }
  }
}
