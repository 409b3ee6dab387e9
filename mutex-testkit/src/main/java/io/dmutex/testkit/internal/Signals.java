package io.dmutex.testkit.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Sends the signals that Java has no method for. */
public final class Signals {
  private Signals() {}

  /** Sends a signal by its name to a child process, and tells whether that worked. */
  public static boolean send(Process process, String signal) throws InterruptedException {
    return send(process.toHandle(), signal);
  }

  /** Does the same for a child's child. */
  public static boolean send(ProcessHandle process, String signal) throws InterruptedException {
    // The shell's own kill, since slim systems have no program of that name.
    ProcessBuilder kill =
        new ProcessBuilder(
            "sh", "-c", "kill -s \"$0\" \"$1\"", signal, String.valueOf(process.pid()));
    try {
      boolean sent = process.isAlive() && kill.start().waitFor() == 0;
      // On a busy machine, the process can run on for milliseconds after kill has returned.
      while (sent && signal.equals("STOP") && isStillRunning(process)) {
        Thread.sleep(1);
      }
      return sent;
    } catch (IOException e) {
      throw new UncheckedIOException("Signals need a Unix-like system", e);
    }
  }

  /** False also where there is no {@code /proc} to ask. */
  private static boolean isStillRunning(ProcessHandle process) {
    try {
      String stat = Files.readString(Path.of("/proc", String.valueOf(process.pid()), "stat"));
      return "RSD".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) >= 0;
    } catch (IOException gone) {
      return false;
    }
  }
}
