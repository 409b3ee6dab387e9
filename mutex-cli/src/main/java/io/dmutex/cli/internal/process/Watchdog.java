package io.dmutex.cli.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dmutex.cli.internal.system.Children;
import io.dmutex.cli.internal.system.Launcher;
import io.dmutex.cli.internal.text.Arguments;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A shell process, {@code watchdog.sh}, that stops the work if this JVM dies or misses a deadline.
 * It is no second JVM, which would be slow to start and share the fate of every other "java".
 *
 * <p>One process serves one deadline. For a new deadline, or when it has been killed or stopped,
 * another is started before the old one is ended, so the work is not left unwatched. Times are
 * those of {@link System#nanoTime}.
 */
public final class Watchdog {
  /** As a grace: send no TERM, only KILL. */
  static final long KILL_ONLY = -1;

  private static final long NONE = 0;

  private final Launcher launcher;
  private final Marks marks;
  private final List<String> environment = List.of("PATH=" + path(), "WATCHDOG=" + script());

  private long pid = NONE;
  private boolean outdated = true;
  private boolean fired;

  // The process starts its timer a little after we ask for it, so its deadline is between these.
  private long earliest;
  private long latest;

  Watchdog(Launcher launcher, Marks marks) {
    this.launcher = launcher;
    this.marks = marks;
  }

  /**
   * Returns only if the script has what it needs.
   *
   * @throws UnsupportedOperationException if a program is missing
   */
  public static void requirePrograms() {
    for (String program : List.of("/bin/sh", "sleep", "grep")) {
      Stream<String> folders =
          program.startsWith("/") ? Stream.of("/") : Stream.of(path().split(":", -1));
      if (folders.noneMatch(folder -> new File(folder, program).canExecute())) {
        throw new UnsupportedOperationException(
            "run needs the program " + program + " for its watchdog, and did not find it");
      }
    }
  }

  /** Tells whether a process is watching, with a deadline within the tolerance of this one. */
  boolean isSetTo(long deadline, long tolerance) {
    return !outdated && Math.abs(latest - deadline) <= tolerance;
  }

  /** Has the next {@link #isSetTo} say no, because there is more to tell the watchdog. */
  void outdate() {
    outdated = true;
  }

  /** Has the work get TERM at the deadline or at our death, and KILL after the grace. */
  void set(long deadline, long grace, List<ProcessHandle> roots) {
    List<String> words = new ArrayList<>(List.of("/bin/sh", "-c", "eval \"$WATCHDOG\""));
    ProcessHandle jvm = ProcessHandle.current();
    List<String> ids = roots.stream().map(root -> root.pid() + ":" + startOf(root)).toList();
    long before = System.nanoTime();
    words.addAll(
        List.of(
            "lock-watchdog",
            seconds(Math.max(0, deadline - before)),
            grace == KILL_ONLY ? "none" : seconds(grace),
            marks.variable(),
            Integer.toString(marks.descriptor()),
            Long.toString(jvm.pid()),
            Long.toString(startOf(jvm))));
    words.addAll(ids);
    long next;
    try {
      next = launcher.startDetached(words, environment);
    } catch (Launcher.Failure e) {
      throw new IllegalStateException("Cannot start the watchdog: " + e.getMessage(), e);
    }
    latest = deadline + (System.nanoTime() - before);
    cancel();
    pid = next;
    earliest = deadline;
    outdated = false;
  }

  /** Ends the watching process. */
  void cancel() {
    if (pid != NONE) {
      Children.killGroup(pid);
      fired = hasFired();
      pid = NONE;
    }
  }

  /** Tells whether a deadline has passed, so that the work may have had a signal. */
  boolean hasFired() {
    return fired || (pid != NONE && System.nanoTime() - earliest >= 0);
  }

  /** Takes note of what {@link Children#collect} found. */
  void notice(Map<Long, Integer> statuses) {
    Integer status = statuses.get(pid);
    if (status == null || hasFired()) {
      return;
    }
    if (status != Children.STOPPED && !Signal.stopped(status)) {
      throw new IllegalStateException("The watchdog failed with status " + status);
    }
    outdate();
  }

  /** Tells whether the process group is the watchdog's. */
  boolean owns(long group) {
    return group == pid;
  }

  private static long startOf(ProcessHandle process) {
    return ProcessFacts.of(process).map(ProcessFacts::startedAt).orElse(0L);
  }

  private static String seconds(long nanos) {
    return BigDecimal.valueOf(nanos / 1_000_000, 3).toPlainString();
  }

  private static String path() {
    return "/usr/bin:/bin" + Arguments.variable("PATH").map(it -> ":" + it.bytes()).orElse("");
  }

  /** It travels in a variable: as an argument it would fill {@code ps} and match {@code pkill}. */
  private static String script() {
    try (InputStream in = Watchdog.class.getResourceAsStream("watchdog.sh")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
