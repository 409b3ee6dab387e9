package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.dmutex.Hold;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import java.net.ServerSocket;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code status}, {@code break}, {@code check} and {@code serve}. */
class AdminIT extends CliTestBase {
  @ParameterizedTest
  @EnumSource
  void aStuckRunIsFoundAndBrokenAndTheNextWaiterGoesAhead(Backend backend) throws Exception {
    Invocation stuck = run(backend.uri(), "echo $DMUTEX_HOLD $DMUTEX_TOKEN > ids; exec sleep 120");
    String ids = awaitLine("ids");
    var next = backend.client().mutex(name).acquireAsync(PATIENCE);
    awaitWaiters(backend, 1);

    JsonObject lock = only(dmutex(backend.uri(), "status", name, "--json").endsQuietly(0));
    assertThat(lock.keySet())
        .containsExactly(
            "name",
            "foreign",
            "host",
            "pid",
            "label",
            "since",
            "ageSeconds",
            "token",
            "holdId",
            "waiters",
            "queue");
    assertThat(lock.getAsJsonArray("queue").get(0).getAsJsonObject().get("pid").getAsLong())
        .isEqualTo(ProcessHandle.current().pid());
    String holdId = lock.get("holdId").getAsString();
    assertThat(holdId + " " + lock.get("token")).isEqualTo(ids);
    assertThat(lock.get("pid").getAsLong()).isEqualTo(stuck.process().pid());
    assertThat(lock.get("label").getAsString()).isEqualTo("sh");
    assertThat(lock.get("waiters").getAsInt()).isEqualTo(1);

    assertThat(dmutex(backend.uri(), "break", name, "--hold", holdId).endsQuietly(0)).isEmpty();
    next.get().close();
    assertThat(stuck.fails(76)).contains("the command was stopped");
  }

  @Test
  void breakLeavesAnotherHoldAlone() throws Exception {
    try (Hold held = hold(REDIS)) {
      assertThat(dmutex(REDIS.uri(), "break", name, "--hold=" + UUID.randomUUID()).fails(1))
          .contains(held.id());
      assertThat(inspect(REDIS).orElseThrow().holdId()).isEqualTo(held.id());
    }
  }

  @Test
  void statusEscapesWhatCouldSteerATerminal() throws Exception {
    String hostile = name + "\n\033[2J\u009b\u202e\\打";
    MutexOptions label = MutexOptions.defaults().withLabel("bell\007");
    try (Hold held = REDIS.client().mutex(hostile, label).acquire(PATIENCE)) {
      String table = dmutex(REDIS.uri(), "status", "--prefix", name).endsQuietly(0);
      assertThat(table)
          .hasLineCount(2)
          .containsPattern("^NAME +HOST +PID +LABEL +AGE +TOKEN +HOLD +WAITERS +THREAD\n")
          .contains(name + "\\u000a\\u001b[2J\\u009b\\u202e\\\\打", "bell\\u0007", held.id());

      String json = dmutex(REDIS.uri(), "status", "--prefix", name, "--json").endsQuietly(0);
      assertThat(json.strip()).doesNotContainPattern("[\\p{Cc}\\p{Cf}]");
      assertThat(only(json).get("name").getAsString()).isEqualTo(hostile);
    }
  }

  @Test
  void statusListsWaitersInOrderAndTheMostWantedLockFirst() throws Exception {
    assertThat(dmutex(REDIS.uri(), "status", name).endsQuietly(0)).isEqualTo(name + " is free\n");
    String wanted = name + "/wanted";
    try (Hold quiet = hold(REDIS);
        Hold held = REDIS.client().mutex(wanted).acquire(PATIENCE)) {
      var first =
          REDIS
              .client()
              .mutex(wanted, MutexOptions.defaults().withLabel("one"))
              .acquireAsync(PATIENCE);
      var second = REDIS.client().mutex(wanted).shared().acquireAsync(PATIENCE);
      await("both waiters", () -> REDIS.client().admin().waiters(wanted, 5).size() == 2);

      assertThat(dmutex(REDIS.uri(), "status", wanted).endsQuietly(0))
          .contains(Thread.currentThread().getName())
          .containsPattern("\n\nWAITER .*\n1 .* one +\\w+ +exclusive +-\n2 .* shared +-\n$");
      Invocation top =
          dmutex(REDIS.uri(), "status", "--prefix", name, "--most-wanted", "--limit=1");
      assertThat(top.fails(0)).contains("--limit");
      assertThat(top.out()).contains(held.id()).doesNotContain(quiet.id());
      second.cancel(false);
      first.cancel(false);
    }
  }

  @Test
  void statusScansRedisAndSaysWhenItShowsOnlyAPart() {
    try (RedisServer server = RedisServer.start()) {
      server.command("MSET", "dmutex:a", "other", "dmutex:b", "other", "dmutex:c", "other");
      Invocation status = dmutex(server.uri(), "status", "--limit", "2");
      assertThat(status.fails(0)).contains("--limit");
      assertThat(status.out()).hasLineCount(3).contains("(foreign)");
      assertThat(server.command("INFO", "commandstats").get(0))
          .contains("cmdstat_scan")
          .doesNotContain("cmdstat_keys");
    }
  }

  @Test
  void watchPrintsChangesAndOutlastsAnOutage() throws Exception {
    try (FaultProxy network = REDIS.newProxy()) {
      String uri = REDIS.uri(network).replace("timeout=30s", "timeout=5s");
      Invocation watch = dmutex(uri, "status", name, "--watch", "--json");
      await("the first look", () -> watch.out().equals("[]\n"));
      network.refuse();
      await("the complaint", () -> !watch.err().isEmpty());
      try (Hold held = hold(REDIS)) {
        network.heal();
        await("the holder", () -> watch.out().contains(held.id()));
      }
      await("the release", () -> watch.out().endsWith("[]\n"));
      watch.signal("INT");
      watch.fails(130);
      assertThat(watch.out()).hasLineCount(3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void checkPassesAFitBackend(Backend backend) throws Exception {
    hold(backend).close();
    assertThat(dmutex(backend.uri(), "check").endsQuietly(0))
        .contains(backend == Backend.NATIVE ? "members" : "version", "trial lock")
        .doesNotContain("failure");
  }

  @Test
  void aJdbcUrlWorksAndTheDriverPrintsNothingOfItsOwn() {
    try (PostgresServer server = PostgresServer.start()) {
      // pgjdbc logs a warning about this option's value.
      String url = server.jdbcUrl() + "&timeout=30s&receiveBufferSize=0";
      assertThat(dmutex(url, "check").endsQuietly(0)).contains("trial lock");
      assertThat(dmutex(url.replace(server.password(), "hunter2"), "status").fails(69))
          .containsIgnoringCase("password")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void checkFailsARedisThatForbidsScripts() {
    try (RedisServer server = RedisServer.start()) {
      server.command("ACL", "SETUSER", "default", "-@scripting");
      Invocation check = dmutex(server.uri() + "?timeout=30s", "check");
      assertThat(check.fails(69)).containsIgnoringCase("permission");
    }
  }

  @Test
  void serveGivesGuestsACoordinatorUntilItIsStopped() {
    String address = Ports.LOOPBACK + ":" + Ports.free();
    String group = "central://" + address + "?secret=hunter2&lease=" + Backend.LEASE;
    Invocation member = dmutex(group + "&self=" + address, "serve");
    run(group, "exit 42").endsQuietly(42);
    await("a line on the group", () -> member.out().contains(address));
    member.signal("TERM");
    assertThat(member.endsQuietly(0)).doesNotContain("hunter2", "trial lock");
  }

  @Test
  void serveFailsIfItsPortIsTaken() throws Exception {
    try (ServerSocket taken = new ServerSocket()) {
      taken.bind(Ports.loopback(0));
      String address = Ports.LOOPBACK + ":" + taken.getLocalPort();
      assertThat(dmutex("central://" + address + "?self=" + address, "serve").fails(69))
          .contains(address);
    }
  }

  private static JsonObject only(String json) {
    var locks = JsonParser.parseString(json).getAsJsonArray();
    assertThat(locks).hasSize(1);
    return locks.get(0).getAsJsonObject();
  }
}
