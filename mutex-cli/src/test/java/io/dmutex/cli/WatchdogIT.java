package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever becomes of the JVM, the work is dead before the lock passes on. */
class WatchdogIT extends CliTestBase {
  /** Two orphans in sessions of their own: one has only our variable, and one only our pipe. */
  private static final String ESCAPED =
      """
      sleep 0.5
      (trap '' TERM; env -i setsid sleep 120 & echo $! >> pids)
      (trap '' TERM; setsid perl -MPOSIX -e 'POSIX::close($_) for 3..99; sleep 120' & echo $! >> pids)
      """;

  /** A process group of its own within our session, as a shell's job has: TSTP can stop it. */
  private static final String AS_JOB = "exec perl -e 'setpgrp; exec @ARGV' ";

  @AfterEach
  void endSurvivors() {
    if (exists("pids")) {
      survivors()
          .forEach(
              pid ->
                  ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroyForcibly));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "KILL, alone, SCRIPT, REDIS",
    "KILL, alone, JAR,    ZOOKEEPER",
    "KILL, group, JAR,    NATIVE",
    "SEGV, alone, SCRIPT, REDIS",
    "SEGV, alone, JAR,    REDIS",
    "ABRT, alone, JAR,    REDIS",
    "XCPU, group, SCRIPT, REDIS"
  })
  void theWorkOfADeadJvmIsStopped(String signal, String target, Start start, Backend backend)
      throws Exception {
    Invocation holder = holder(backend, start, ESCAPED + STUBBORN);
    assertThat(survivors()).hasSize(5);

    assertThat(survivorsAtNextGrant(backend, () -> signal(holder, signal, target))).isEmpty();

    assertThat(holder.status()).isGreaterThan(128);
    assertThat(holder.out() + holder.err()).as("a crash report").isEmpty();
    if (target.equals("alone")) {
      assertThat(read("told")).isEqualTo("TERM\n");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "STOP, alone, SCRIPT, REDIS",
    "STOP, group, JAR,    ZOOKEEPER",
    "TSTP, alone, JAR,    NATIVE",
    "TSTP, group, SCRIPT, REDIS"
  })
  void theWorkOfAPausedJvmIsStopped(String signal, String target, Start start, Backend backend)
      throws Exception {
    Invocation holder = holder(backend, start, ESCAPED + STUBBORN);

    assertThat(survivorsAtNextGrant(backend, () -> signal(holder, signal, target))).isEmpty();

    try (Hold successor = hold(backend)) {
      signal(holder, "CONT", "group");
      assertThat(holder.fails(76)).contains("Lost lock");
      assertThat(inspect(backend).orElseThrow().holdId()).isEqualTo(successor.id());
    }
  }

  @Test
  void aBackgroundJobIsStoppedAfterItsCommandHasEnded() throws Exception {
    Invocation holder =
        holder(
            REDIS,
            Start.SCRIPT,
            """
            trap '' TERM
            (while kill -0 $$ 2> /dev/null; do sleep 0.1; done; echo > ready; exec sleep 120) &
            echo $! > pids
            """);
    assertThat(survivorsAtNextGrant(REDIS, () -> holder.signal("KILL"))).isEmpty();
  }

  @Test
  void aCommandThatShedsOurVariableAndOurPipeIsStopped() throws Exception {
    String shed = "POSIX::close($_) for 3..99; system q(echo > ready); sleep 120";
    Invocation holder =
        holder(REDIS, Start.SCRIPT, "echo $$ > pids; exec env -i perl -MPOSIX -e '" + shed + "'");
    await("the command's watchdog", () -> watchdogOfCommand(holder).isPresent());
    assertThat(survivorsAtNextGrant(REDIS, () -> holder.signal("KILL"))).isEmpty();
  }

  @Test
  void aCommandThatEndsWellOnTheWatchdogsTermIsNoSuccess() throws Exception {
    Invocation holder =
        holder(REDIS, Start.SCRIPT, "exec 2>&-; trap 'echo > told; exit 0' TERM; " + ready(IDLE));
    holder.signal("STOP");
    awaitLine("told");
    holder.signal("CONT"); // In time to renew the hold.
    holder.fails(76);
  }

  @Test
  void aShortPauseCostsNothing() throws Exception {
    Invocation holder = holder(REDIS, Start.SCRIPT, ready("read line"));
    signal(holder, "TSTP", "group");
    Thread.sleep(Backend.LEASE.toMillis() / 8);
    signal(holder, "CONT", "group");
    Thread.sleep(Backend.LEASE.toMillis());
    holder.type("done\n");
    holder.endsQuietly(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL shell", "KILL group", "KILL timer", "STOP group"})
  void aWatchdogThatIsKilledOrStoppedIsReplaced(String fault) throws Exception {
    // With this lease no renewal replaces it meanwhile.
    String uri = REDIS.uri(Duration.ofHours(1));
    Invocation holder = run(uri, STUBBORN, "--kill-after", "100ms");
    awaitLine("ready");
    await("the command's watchdog", () -> watchdogOfCommand(holder).isPresent());
    ProcessHandle first = watchdogOfCommand(holder).orElseThrow();
    await("its timer", () -> first.children().anyMatch(it -> runs(it, "sleep ")));
    await("its reader", () -> first.children().count() == 2);
    List<ProcessHandle> helpers = first.children().toList();
    long timer = helpers.stream().filter(it -> runs(it, "sleep ")).findAny().orElseThrow().pid();
    long target = fault.endsWith("timer") ? timer : first.pid();

    Invocation.kill(fault.substring(0, 4), (fault.endsWith("group") ? "-" : "") + target);

    // The reader is a subshell, so once the JVM has adopted it, it looks like a new watchdog.
    await("its end", () -> !first.isAlive() && helpers.stream().noneMatch(ProcessHandle::isAlive));
    await("another", () -> watchdogOf(holder).isPresent());
    assertThat(survivors()).hasSize(3);
    assertThat(exists("told")).isFalse();
    holder.signal("KILL");
    await("the end of the work", () -> survivors().isEmpty());
  }

  @Test
  void noWatchdogOutlivesItsRun() throws Exception {
    Invocation holder = holder(REDIS, Start.SCRIPT, "sleep 0.5; " + ready("read line"));
    await("a watchdog", () -> watchdogOf(holder).isPresent());
    List<ProcessHandle> all = holder.process().descendants().toList();
    holder.type("done\n");
    holder.endsQuietly(0);
    assertThat(all).noneMatch(ProcessHandle::isAlive);
  }

  @ParameterizedTest
  @EnumSource
  void aThreadDumpStaysOutOfTheOutput(Start start) throws Exception {
    // This log tells when a thread dump has been written.
    String script =
        "DMUTEX_JAVA_OPTIONS+=' -Xlog:vmoperation=debug:file=operations'; exec %s run $LOCK -- %s";
    Invocation run;
    try (Hold held = hold(REDIS)) {
      run = shell(REDIS.uri(), script.formatted(start.command, "sh -c '" + ready("cat") + "'"));
      awaitWaiters(REDIS, 1);
      dumpThreads(run);
      held.ensureValid();
    }
    awaitLine("ready");
    dumpThreads(run);
    run.type("text\n");
    run.process().getOutputStream().close();
    assertThat(run.endsQuietly(0)).isEqualTo("text\n");
  }

  @Test
  void theScriptShowsWhatTheJvmSaysAtItsStartOnlyIfThatFails() throws Exception {
    String noisy =
        "JAVA_TOOL_OPTIONS=-XX:+PrintCommandLineFlags DMUTEX_JAVA_OPTIONS='-Xlog:gc -Xverify:none'";
    Invocation run = shell(REDIS.uri(), noisy + " \"$DMUTEX\" run $LOCK -- echo text");
    assertThat(run.endsQuietly(0)).isEqualTo("text\n");

    Invocation failed = shell(REDIS.uri(), "DMUTEX_JAVA_OPTIONS=-Xmx1k \"$DMUTEX\" run $LOCK true");
    assertThat(failed.status()).isEqualTo(1);
    await("the reason", () -> failed.err().contains("heap"));
    assertThat(failed.out()).isEmpty();
  }

  private void dumpThreads(Invocation run) throws IOException {
    long before = dumps();
    run.signal("QUIT");
    await("a thread dump", () -> dumps() > before);
  }

  private long dumps() throws IOException {
    return Files.readAllLines(folder.resolve("operations")).stream()
        .filter(line -> line.contains("end") && line.contains("PrintThreads"))
        .count();
  }

  private static String ready(String then) {
    return "echo > ready; " + then;
  }

  private Invocation holder(Backend backend, Start start, String work) throws IOException {
    Files.writeString(folder.resolve("work"), work);
    // Systemd starts its services with PIPE ignored.
    String setup = "ulimit -c 0; trap '' PIPE; ";
    Invocation holder =
        shell(backend.uri(), setup + AS_JOB + start.command + " run $LOCK -- sh work");
    awaitLine("ready");
    return holder;
  }

  private static void signal(Invocation holder, String signal, String target) {
    Invocation.kill(signal, (target.equals("group") ? "-" : "") + holder.process().pid());
  }

  /** Finds a watchdog that knows the last of {@code pids}. The first watchdog predates them. */
  private Optional<ProcessHandle> watchdogOfCommand(Invocation holder) {
    List<String> pids = read("pids").lines().toList();
    String argument = " " + pids.get(pids.size() - 1) + ":";
    return holder.process().children().filter(child -> runs(child, argument)).findAny();
  }

  private static Optional<ProcessHandle> watchdogOf(Invocation holder) {
    return holder.process().children().filter(child -> runs(child, "lock-watchdog")).findAny();
  }

  private static boolean runs(ProcessHandle process, String text) {
    return process.info().commandLine().orElse("").contains(text);
  }
}
