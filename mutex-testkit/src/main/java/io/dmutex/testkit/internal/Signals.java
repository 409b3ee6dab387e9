package io.dmutex.testkit.internal;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Sends the signals that Java has no method for. */
public final class Signals {
  private Signals() {}

  /** Sends a signal by its name to a child process, and tells whether that worked. */
  public static boolean send(Process process, String signal) throws InterruptedException {
    // The shell's own kill, since slim systems have no program of that name.
    ProcessBuilder kill =
        new ProcessBuilder(
            "sh", "-c", "kill -s \"$0\" \"$1\"", signal, String.valueOf(process.pid()));
    try {
      return process.isAlive() && kill.start().waitFor() == 0;
    } catch (IOException e) {
      throw new UncheckedIOException("Signals need a Unix-like system", e);
    }
  }
}
