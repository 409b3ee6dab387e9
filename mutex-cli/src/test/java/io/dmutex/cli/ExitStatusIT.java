package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ExitStatusIT extends CliTestBase {
  @ParameterizedTest
  @EnumSource
  void theJarAloneGivesTheCommandsStatusAndStreams(Backend backend) throws Exception {
    hold(backend).close();
    String java = System.getProperty("java.home") + "/bin/java";
    String script = "read line; echo \"$line $DMUTEX_NAME\"; echo warning >&2; exit 42";
    Invocation run =
        start(
            backend.uri(),
            List.of(
                java, "-jar", JAR.toString(), "run", "-w", "1ms", name, "--", "sh", "-c", script));
    run.type("hello\n");
    assertThat(run.status()).as(run.err()).isEqualTo(42);
    assertThat(run.out()).isEqualTo("hello " + name + "\n");
    assertThat(run.err()).isEqualTo("warning\n");
  }

  @Test
  void aUriThatAsksForLettuceWorksToo() {
    assertThat(run(REDIS.uri() + "&client=lettuce", "true").endsQuietly(0)).isEmpty();
  }

  @Test
  void aCommandThatASignalKillsGives128PlusIt() {
    run(REDIS.uri(), "kill -s KILL $$").endsQuietly(137);
  }

  @ParameterizedTest
  @EnumSource
  void aBusyLockGives75(Backend backend) throws Exception {
    try (Hold held = hold(backend)) {
      assertThat(run(backend.uri(), "echo > ran", "-n").fails(75)).contains(name, "busy");
      held.ensureValid();
    }
    assertThat(exists("ran")).isFalse();
  }

  @Test
  void theBusyStatusCanBeChangedAndZeroIsSilent() throws Exception {
    try (Hold held = hold(REDIS)) {
      assertThat(run(REDIS.uri(), "echo > ran", "-w", ".5", "-E", "9").fails(9)).contains("500ms");
      run(REDIS.uri(), "echo > ran", "-nE0").endsQuietly(0);
      held.ensureValid();
    }
    assertThat(exists("ran")).isFalse();
  }

  @Test
  void aTimedWaitGetsALockThatComesFree() throws Exception {
    Hold held = hold(REDIS);
    Invocation waiter = run(REDIS.uri(), "exit 5", "-w", "25");
    awaitWaiters(REDIS, 1);
    held.close();
    waiter.endsQuietly(5);
  }

  @ParameterizedTest
  @EnumSource
  void aSilentBackendGives69WhateverTheBusyStatus(Backend backend) {
    try (FaultProxy network = backend.newProxy()) {
      network.cut();
      String uri = backend.uri(network).replace("timeout=30s", "timeout=500ms");
      assertThat(run(uri, "echo > ran", "-n", "-E", "0").fails(69)).contains(network.address());
    }
    assertThat(exists("ran")).isFalse();
  }

  @Test
  void aWrongPasswordEndsEvenAnEndlessWaitAndIsNotShown() {
    try (RedisServer server = RedisServer.builder().password("right").start()) {
      assertThat(run("redis://:hunter2@" + server.address(), "true").fails(69))
          .containsIgnoringCase("password")
          .doesNotContain("hunter2");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--at-least 1h, no-such-program, 127",
    "--at-least 1h, ./plain-file, 126",
    "--at-least 1h, no-such-prögram, 127",
    "--at-least 1h, ./plain-file é, 126"
  })
  void aCommandThatCannotStartGivesTheShellsStatusAndFreesTheLock(
      String options, String command, int status) throws Exception {
    create("plain-file");
    Invocation run =
        shell(REDIS.uri(), "exec \"$DMUTEX\" run %s %s -- %s".formatted(options, name, command));
    assertThat(run.fails(status)).contains(command.split(" ", 2)[0]);
    assertThat(inspect(REDIS)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                               | Missing required subcommand
          run job                                          | name and a command
          run job -n --                                    | name and a command
          run -c true                                      | name and a command
          run job -c echo text                             | one argument
          run job -c                                       | one argument
          run job -h db1                                   | -h or --help
          run job -nh -- true                              | -h or --help
          run -u job true                                  | Unknown option '-u'
          run -s --permits 2 job true                      | not both
          run --permits 0 job true                         | 1 to 10000
          run --permits job true                           | --permits
          run --uri memory://test job true                 | memory://
          check --uri MEMORY://test                        | memory://
          status $(printf "caf\\351")                      | UTF-8
          run -n -w 1 job -- true                          | not both
          run --at-least 5 job -- true                     | with a unit
          run -E 256 job -- true                           | 0 to 255
          run "" -- true                                   | must not be empty
          run $(printf "caf\\351") -- true                 | UTF-8
          run --uri= job -- true                           | DMUTEX_URI
          run --url=redis://:hunter2@localhost job -- true | Unknown option
          check redis://:hunter2@localhost                 | Unexpected argument
          status --uri mysql://:hunter2@localhost          | Unknown URI scheme
          break job                                        | --hold
          serve                                            | self=
          """)
  void badUsageGives64WithTheCauseAndNoSecret(String args, String cause) throws Exception {
    Invocation run = shell(REDIS.uri(), "exec \"$DMUTEX\" " + args);
    assertThat(run.fails(64)).contains(cause).doesNotContain("hunter2");
    assertThat(run.out()).isEmpty();
  }
}
