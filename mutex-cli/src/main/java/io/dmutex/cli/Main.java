package io.dmutex.cli;

import io.dmutex.cli.internal.command.Dmutex;
import io.dmutex.cli.internal.system.Descriptors;
import io.dmutex.cli.internal.system.Launcher;
import io.dmutex.cli.internal.text.Arguments;
import java.util.List;

/** The entry point of the runnable jar. */
public final class Main {
  private Main() {}

  /** Runs the command and exits with its status. */
  public static void main(String[] args) {
    Descriptors.noteInherited();
    if (List.of(args).contains("run")) {
      Launcher.preload();
    }
    // From Java 24 on, Netty's use of sun.misc.Unsafe prints a warning, which cron would mail.
    System.setProperty("io.netty.noUnsafe", "true");
    // pgjdbc logs through java.util.logging, which prints nothing if it is given no handler.
    System.setProperty("java.util.logging.config.file", "/dev/null");
    System.exit(Dmutex.execute(Arguments.ofThisProcess(args)));
  }
}
