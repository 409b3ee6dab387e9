package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What works under {@code flock} works under {@code dmutex run}. */
class FlockIT extends CliTestBase {
  /** The command ends only when the job has shed our variable and our pipe. */
  private static final String UNMARKED_ORPHAN =
      "(env -i setsid perl -MPOSIX -e 'POSIX::close($_) for 3..99; exec qw(sh job)' &);"
          + " until [ -e begun ]; do sleep 0.1; done";

  /** Keeps the script's relay of the JVM's messages from ending, as a busy machine might. */
  private static final String SLOW_RELAY =
      "read() { builtin read \"$@\" && [ ${!#} != said ] || exec sleep 120 > slowed; }; export -f read;";

  /** Has a background job do this once the command itself has ended. */
  private static final String AFTER_COMMAND =
      "while kill -0 $$ 2> /dev/null; do sleep 0.1; done; echo > ready; ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lock $LOCK printf '[%s]' -h db1 -n --help -V --uri x -c -- ''",
        "lock -x -e --exclusive --nb --close $LOCK sh -c 'echo $0; exit 3' --",
        "SHELL=/bin/bash lock --timeout 60 -E 9 $LOCK -c 'echo $0 | cat; exit 4'",
        "lock -s $LOCK echo one; lock -sxs --shared -n $LOCK echo two",
        "export -n SHELL; lock -oxw60 $LOCK --command $'echo $0 \\xff | od -c'",
        "lock --timeout=60.5 -- -$LOCK -c 'echo text'; lock -- -$LOCK echo -- -n",
        "echo 'echo no shebang $1' > plain; chmod +x plain; lock $LOCK ./plain é",
        "lock $LOCK printenv a.b <&- 2>&-"
      })
  void itsFormsWork(String script) throws Exception {
    assertSameAsFlock(Start.SCRIPT, "env a.b=c ", script);
  }

  @ParameterizedTest
  @EnumSource
  void descriptorsReachTheCommand(Start start) throws Exception {
    assertSameAsFlock(
        start,
        "",
        """
        printf '1\\n2\\n' > lines
        {
          echo before >&3; read -r first <&12
          lock $LOCK bash -c 'cat "$1" - <&12; echo during >&3' bash <(echo text)
          echo after >&3; cat <&12
        } 3> log 12< lines
        cat log
        """);
  }

  @ParameterizedTest
  @EnumSource
  void noneOfTheJvmsDescriptorsOrBlockedSignalsDo(Start start) throws Exception {
    String show = "'ls /proc/$$/fd; exec grep SigBlk /proc/self/status'";
    assertThat(
            shell(REDIS.uri(), start.command + " run $LOCK -- bash -c " + show + " 5< /dev/null")
                .endsQuietly(0)
                .lines())
        .containsExactly("0", "1", "2", "5", "64", "SigBlk:\t0000000000000000");
  }

  @ParameterizedTest
  @CsvSource({
    "'', sh job &",
    "''," + UNMARKED_ORPHAN,
    SLOW_RELAY + "," + UNMARKED_ORPHAN,
    "sleep 120 &, (env -i sh job &) &"
  })
  void aBackgroundJobKeepsTheLockUntilItEnds(String before, String background) throws Exception {
    Files.writeString(folder.resolve("command"), background + "\necho $$ > pid; exit 3");
    Files.writeString(
        folder.resolve("job"), ": > begun; while [ ! -e go -a -e job ]; do sleep 0.1; done");
    Invocation holder = shell(REDIS.uri(), before + " exec \"$DMUTEX\" run $LOCK -- sh command");
    String command = awaitLine("pid");
    await("the command's end", () -> !isRunning(command));
    Thread.sleep(1000);
    assertThat(inspect(REDIS)).isPresent();
    assertThat(exists("slowed")).isEqualTo(before.equals(SLOW_RELAY));

    var others = holder.process().children().toList();
    create("go");
    holder.endsQuietly(3);
    others.forEach(ProcessHandle::destroy);
    assertThat(inspect(REDIS)).isEmpty();
  }

  @Test
  void aSignalStopsABackgroundJob() {
    Invocation holder =
        run(REDIS.uri(), "(" + AFTER_COMMAND + "exec sleep 120) & echo $! > pids; exit 3");
    awaitLine("ready");
    holder.signal("INT");
    holder.endsQuietly(3);
    assertThat(survivors()).isEmpty();
  }

  @Test
  void withCloseADaemonIsLeftAloneAndKeepsNoLock() throws Exception {
    run(REDIS.uri(), "(" + IDLE + ") & echo $! > pids", "-o").endsQuietly(0);
    assertThat(inspect(REDIS)).isEmpty();
    Thread.sleep(1000); // A watchdog that was left behind would have struck by now.
    assertThat(survivors()).hasSize(1);
  }

  @Test
  void theOrphanOfAnEarlierChildIsNotTakenForWork() throws Exception {
    String script =
        """
        (until [ -e ready ]; do sleep 0.1; done; (%s) & echo $! > pids) &
        exec "$DMUTEX" run $LOCK sh -c 'echo > ready; until [ -s pids ]; do sleep 0.1; done; sleep 0.3'
        """;
    shell(REDIS.uri(), script.formatted(IDLE)).endsQuietly(0);
    assertThat(survivors()).hasSize(1);
  }

  private void assertSameAsFlock(Start start, String prefix, String script) throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/flock")), "needs flock, to compare with");
    String define = "lock() { " + prefix + "%s \"$@\"; }\n";
    Invocation flock = shell(REDIS.uri(), define.formatted("flock") + script);
    String expected = flock.endsQuietly(flock.status());
    assertThat(expected).isNotBlank();
    Invocation ours = shell(REDIS.uri(), define.formatted(start.command + " run") + script);
    assertThat(ours.endsQuietly(flock.status())).isEqualTo(expected);
  }
}
