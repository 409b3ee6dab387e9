package io.dmutex.cli.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dmutex.cli.internal.text.NulSeparated;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What Linux knows of a process and {@link ProcessHandle} does not.
 *
 * @param zombie whether it has ended, and only waits for a parent to notice
 * @param group its process group
 * @param foregroundGroup the group to which its terminal sends Ctrl-C, or -1
 * @param startedAt clock ticks from boot to its start
 * @param ignored a bit for each signal that it ignores
 */
record ProcessFacts(
    long pid, boolean zombie, long group, long foregroundGroup, long startedAt, long ignored) {
  /** Returns nothing if the process is gone, or this is not Linux. */
  static Optional<ProcessFacts> of(ProcessHandle process) {
    String stat;
    try {
      stat = Files.readString(file(process.pid(), "stat"), ISO_8859_1);
    } catch (IOException e) {
      return Optional.empty();
    }
    // The fields of proc_pid_stat(5) from the third on. The second, a name, may hold anything.
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    boolean lastThread = Long.parseLong(fields[17]) <= 1;
    return Optional.of(
        new ProcessFacts(
            process.pid(),
            fields[0].equals("Z") && lastThread,
            Long.parseLong(fields[2]),
            Long.parseLong(fields[5]),
            Long.parseLong(fields[19]),
            Long.parseUnsignedLong(fields[30])));
  }

  boolean ignores(Signal signal) {
    return (ignored >> (signal.number() - 1) & 1) == 1;
  }

  /** Tells whether the process was started with this {@code NAME=value}. */
  boolean hasVariable(String entry) {
    return NulSeparated.read(file(pid, "environ")).contains(entry);
  }

  /** Tells whether the process has the same file open under this number as we have. */
  boolean sharesDescriptor(int number) {
    try {
      long self = ProcessHandle.current().pid();
      return Files.readSymbolicLink(file(pid, "fd/" + number))
          .equals(Files.readSymbolicLink(file(self, "fd/" + number)));
    } catch (IOException e) {
      return false;
    }
  }

  /** Tells whether the process runs in the foreground of the terminal that is its input. */
  boolean isInteractive() {
    try {
      String input = Files.readSymbolicLink(file(pid, "fd/0")).toString();
      return group == foregroundGroup && input.matches("/dev/(pts/|tty|console).*");
    } catch (IOException e) {
      return false;
    }
  }

  private static Path file(long pid, String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
