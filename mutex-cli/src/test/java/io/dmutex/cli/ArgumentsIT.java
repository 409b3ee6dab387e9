package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.testkit.server.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArgumentsIT extends CliTestBase {
  @ParameterizedTest
  @CsvSource({"POSIX, plain", "POSIX, 'é $every $long'", "C.UTF-8, é", "C.UTF-8, $every"})
  void argumentsArriveByteForByte(String locale, String more) throws Exception {
    String script =
        """
        echo --help > file
        every=$(printf "$(printf '\\\\%03o' {1..255})")
        long=$(printf 'é%.0s' {1..40000})
        set -f; IFS=
        set -- -n --help -- @file '"quoted"' "it's" '' ' ' '$HOME' '${x}' '`id`' '*' '\\c' $'end\\n\\n' MORE
        printf '%s\\0' @file$LOCK "$@" > expected
        LC_ALL=LOCALE "$DMUTEX" run @file$LOCK -- sh -c 'printf "%s\\0" "$DMUTEX_NAME" "$@"' sh "$@" > actual
        cmp expected actual
        """;
    shell(REDIS.uri(), script.replace("MORE", more).replace("LOCALE", locale)).endsQuietly(0);
  }

  @Test
  void aNameUnderCronIsTheSameLockAsInJava() throws Exception {
    String exact = "-打印机 \"é\" " + name;
    String script = "exec \"$DMUTEX\" run -n -- '%s' -- printenv DMUTEX_NAME";
    try (Hold held = REDIS.client().mutex(exact).acquire(PATIENCE)) {
      assertThat(shell(REDIS.uri(), script.formatted(exact)).fails(75)).contains(exact);
      String similar = exact.replace('é', 'è');
      assertThat(shell(REDIS.uri(), script.formatted(similar)).endsQuietly(0))
          .isEqualTo(similar + "\n");
      held.ensureValid();
    }
  }

  @Test
  void optionsMayStandAnywhereBeforeTheCommandAndBeatTheVariable() {
    dmutex("unused://", "--uri", REDIS.uri(), "run", name, "-n", "--", "true").endsQuietly(0);
  }

  @Test
  void aPasswordInTheVariableNeedNotBeAscii() throws Exception {
    try (RedisServer server = RedisServer.start()) {
      server.command("CONFIG", "SET", "requirepass", "clé");
      String uri = "redis://:clé@" + server.address();
      shell("", "DMUTEX_URI=" + uri + " exec \"$DMUTEX\" run job -- true").endsQuietly(0);
    }
  }

  @Test
  void helpHasExamplesAndTheVersionIsTheBuilds() {
    assertThat(dmutex("", "--help").endsQuietly(0))
        .contains("Examples:", "run", "status", "break", "serve", "check", "completion");
    assertThat(dmutex("", "run", "--help").endsQuietly(0)).contains("Examples:", "--kill-after");
    assertThat(dmutex("", "run", name, "--help").endsQuietly(0)).contains("Examples:");
    assertThat(dmutex("", "--version").endsQuietly(0))
        .isEqualTo("dmutex " + System.getProperty("dmutex.version") + "\n");
  }

  @Test
  void bashCompletesOptions() throws Exception {
    String script =
        """
        source <("$DMUTEX" completion)
        compopt() { :; } # The real one works only after a real Tab.
        COMP_WORDS=(dmutex run --ki) COMP_CWORD=2 COMP_LINE='dmutex run --ki'
        _complete_dmutex
        echo "${COMPREPLY[@]}"
        COMP_WORDS=(dmutex run --shared --pe) COMP_CWORD=3 COMP_LINE='dmutex run --shared --pe'
        _complete_dmutex
        echo "${COMPREPLY[@]}"
        """;
    assertThat(shell("", script).endsQuietly(0)).isEqualTo("--kill-after\n--permits\n");
  }
}
