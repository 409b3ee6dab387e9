package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dmutex.Hold;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SignalsIT extends CliTestBase {
  /** Keeps the shell's own remarks on signals out of the wrapper's standard error. */
  private static final String QUIET = "exec 2> /dev/null; ";

  @ParameterizedTest
  @CsvSource({"INT, 130, REDIS", "TERM, 143, ZOOKEEPER", "HUP, 129, NATIVE"})
  void aSignalEndsAWaitAndLeavesNothingQueued(String signal, int status, Backend backend)
      throws Exception {
    try (Hold held = hold(backend)) {
      Invocation waiter = run(backend.uri(), "echo > ran");
      awaitWaiters(backend, 1);
      waiter.signal(signal);
      waiter.endsQuietly(status);
      assertThat(inspect(backend).orElseThrow().waiters()).isZero();
      held.ensureValid();
    }
    assertThat(exists("ran")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT", "TERM", "HUP"})
  void aSignalIsPassedOnAndTheLockIsKeptUntilTheCommandHasEnded(String signal) throws Exception {
    Invocation holder =
        run(
            REDIS.uri(),
            QUIET + "trap 'echo > told; read line; exit 7' " + signal + "; echo > ready; " + IDLE);
    awaitLine("ready");
    holder.signal(signal);
    awaitLine("told");
    Thread.sleep(500);
    assertThat(inspect(REDIS)).isPresent();

    holder.type("done\n");
    holder.endsQuietly(7);
    assertThat(inspect(REDIS)).isEmpty();
  }

  @Test
  void theLockIsKeptWhileAGrandchildOfAStoppedCommandTidiesUp() throws Exception {
    Files.writeString(
        folder.resolve("worker"),
        "trap 'echo TERM >> told' TERM; trap 'echo INT >> told; read line; exit' INT; echo > ready; "
            + IDLE);
    // Perl stands for a parent that dies at once, as not every shell does.
    Invocation holder = run(REDIS.uri(), QUIET + "exec perl -e 'fork or exec qw(sh worker); wait'");
    awaitLine("ready");
    holder.signal("INT");
    awaitLine("told");
    Thread.sleep(700);
    assertThat(inspect(REDIS)).isPresent();

    holder.type("done\n");
    holder.endsQuietly(130);
    assertThat(read("told")).isEqualTo("INT\n");
  }

  @Test
  void theWorkersOfAKilledCommandAreStoppedBeforeTheLockGoes() {
    Invocation holder = run(REDIS.uri(), "sleep 120 & echo $! > pid; kill -KILL $$");
    holder.endsQuietly(137);
    assertThat(isRunning(awaitLine("pid"))).isFalse();
  }

  @Test
  void aQuotedCommandLineIsNotRepeatedInTheError() {
    Invocation mistake = dmutex(REDIS.uri(), "run", name, "--", "mysqldump -ps3cret shop");
    assertThat(mistake.fails(127)).contains("mysqldump").doesNotContain("s3cret");
  }

  @Test
  void aBackgroundJobThatIgnoresIntIsStoppedToo() {
    // The job reports itself, so it ignores INT by then.
    Invocation holder = run(REDIS.uri(), "sh -c 'echo $$ > pid; exec sleep 120' & wait");
    String pid = awaitLine("pid");
    holder.signal("INT");
    holder.endsQuietly(130);
    assertThat(isRunning(pid)).isFalse();
  }

  @Test
  void killAfterEndsACommandThatIgnoresTheSignal() {
    Invocation holder =
        run(REDIS.uri(), "trap '' TERM; sleep 120 & echo $! > pid; wait", "--kill-after", "200ms");
    String pid = awaitLine("pid");
    holder.signal("TERM");
    holder.endsQuietly(137);
    assertThat(isRunning(pid)).isFalse();
  }

  @Test
  void otherSignalsReachTheCommandAloneAndStopNothing() {
    Invocation holder =
        run(
            REDIS.uri(),
            "trap 'echo > usr1' USR1; trap 'echo > alrm' ALRM; sleep 120 & echo $! > pid; " + IDLE,
            "--kill-after",
            "0s");
    String pid = awaitLine("pid");
    holder.signal("USR1");
    awaitLine("usr1");
    holder.signal("ALRM");
    awaitLine("alrm");
    assertThat(isRunning(pid)).isTrue();
  }

  @Test
  void nohupStillProtectsFromHup() throws Exception {
    Invocation holder =
        shell(REDIS.uri(), "exec nohup \"$DMUTEX\" run $LOCK -- sh -c 'echo > ready; read line'");
    awaitLine("ready");
    holder.signal("HUP");
    Thread.sleep(300);
    holder.type("done\n");
    holder.endsQuietly(0);
  }

  @Test
  void theCommandKeepsItsTerminalAndGetsCtrlCOnce() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/script")), "needs script, for a terminal");
    Files.writeString(
        folder.resolve("count.pl"),
        """
        $SIG{INT} = sub { $count++ };
        open(my $terminal, '<', '/dev/tty') or die;
        open(my $ready, '>', 'ready'); print $ready "\\n"; close $ready; # system() ignores INT.
        select(undef, undef, undef, 0.05) until $count;
        select(undef, undef, undef, 0.05) for 1 .. 30;
        exit 40 + $count;
        """);
    Invocation terminal =
        start(
            REDIS.uri(),
            List.of("script", "-qec", "exec \"$DMUTEX\" run $LOCK -- perl count.pl", "/dev/null"));
    awaitLine("ready");
    terminal.type("\003");
    assertThat(terminal.status()).isEqualTo(41);
  }
}
