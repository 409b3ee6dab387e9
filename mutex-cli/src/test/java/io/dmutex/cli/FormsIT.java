package io.dmutex.cli;

import static io.dmutex.cli.Backend.REDIS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -s}, {@code --permits} and {@code --at-least}, and how admin commands treat them. */
class FormsIT extends CliTestBase {
  @ParameterizedTest
  @CsvSource({"-xs, 0", "--shared -x, 9"})
  void theLastOfSharedAndExclusiveCounts(String options, int status) throws Exception {
    try (Hold reader = REDIS.client().mutex(name).shared().acquire(PATIENCE)) {
      assertThat(run(REDIS.uri(), "true", ("-nE9 " + options).split(" ")).status())
          .isEqualTo(status);
    }
  }

  @ParameterizedTest
  @EnumSource
  void statusShowsEveryReaderAndBreakFreesOnlyThoseNamed(Backend backend) throws Exception {
    Mutex shared = backend.client().mutex(name).shared();
    Hold kept = shared.acquire(PATIENCE);
    Hold broken = shared.acquire(PATIENCE);
    Invocation stuck = run(backend.uri(), "echo $DMUTEX_HOLD > id; exec sleep 120", "-s");
    String id = awaitLine("id");

    assertThat(status(backend, "--prefix", name))
        .allMatch(hold -> hold.get("shared").getAsBoolean() && hold.get("holders").getAsInt() == 3)
        .map(hold -> hold.get("holdId").getAsString())
        .containsExactlyInAnyOrder(kept.id(), broken.id(), id);

    dmutex(backend.uri(), "break", name, "--hold", id, "--hold", broken.id()).endsQuietly(0);
    stuck.fails(76);
    await("the loss", () -> !broken.isValid());
    kept.close();
  }

  @Test
  void onlyAsManyRunAsThereArePermits() throws Exception {
    Mutex permit = REDIS.client().semaphore(name, 2);
    try (Hold first = permit.acquire(PATIENCE)) {
      String table =
          run(REDIS.uri(), "\"$DMUTEX\" status $LOCK", "-n", "--permits", "2").endsQuietly(0);
      assertThat(table).containsPattern(" WAITERS +FORM +MIN-HOLD-LEFT +THREAD\n");
      assertThat(table.lines().skip(1))
          .hasSize(2)
          .allMatch(row -> row.matches(".* permits=2 +- +\\S+"));

      Hold second = permit.acquire(PATIENCE);
      run(REDIS.uri(), "true", "-n", "--permits=2").fails(75);
      String stale = UUID.randomUUID().toString();
      assertThat(dmutex(REDIS.uri(), "break", name, "--hold", stale + "," + second.id()).fails(1))
          .contains("All but " + stale);
    }
  }

  @Test
  void redlockRefusesPermitsAsBadUsage() {
    String uri =
        "redlock://%1$s:%2$d,%1$s:%3$d,%1$s:%4$d"
            .formatted(Ports.LOOPBACK, Ports.free(), Ports.free(), Ports.free());
    assertThat(run(uri, "true", "--permits", "2").fails(64)).contains("Redlock");
  }

  @ParameterizedTest
  @EnumSource
  void atLeastDoesNotWaitAndIsShownUntilItIsBroken(Backend backend) {
    run(backend.uri(), "exit 3", "--at-least", "1h").endsQuietly(3);
    assertThat(backend.client().mutex(name).tryAcquire()).isEmpty();

    JsonObject kept = status(backend, name).get(0);
    assertThat(Instant.parse(kept.get("minHoldUntil").getAsString()))
        .isBetween(inMinutes(55), inMinutes(61));

    dmutex(backend.uri(), "break", name, "--hold", kept.get("holdId").getAsString()).endsQuietly(0);
    await("the end of the minimum", () -> inspect(backend).isEmpty());
  }

  @Test
  void atLeastOutlastsASignalAndKill() throws Exception {
    String script = "echo > $DMUTEX_NAME; exec sleep 120";
    for (Backend backend : Backend.values()) {
      for (String signal : List.of("TERM", "KILL")) {
        String lock = name + backend + signal;
        Invocation run = dmutex(backend.uri(), "run", "--at-least", "1h", lock, "-c", script);
        awaitLine(lock);
        run.signal(signal);
        run.status();
      }
    }
    Thread.sleep(Backend.LEASE.plusSeconds(2).toMillis());
    for (Backend backend : Backend.values()) {
      List<MutexInfo> kept = backend.client().admin().list(name, 9);
      assertThat(kept)
          .as("on %s", backend)
          .hasSize(2)
          .allMatch(hold -> backend.client().mutex(hold.name()).tryAcquire().isEmpty());
    }
    assertThat(dmutex(REDIS.uri(), "status", name + REDIS + "KILL").endsQuietly(0))
        .containsPattern(" exclusive +5\\dm");
  }

  private List<JsonObject> status(Backend backend, String... selection) {
    String[] args =
        Stream.concat(Stream.of("status", "--json"), Stream.of(selection)).toArray(String[]::new);
    return JsonParser.parseString(dmutex(backend.uri(), args).endsQuietly(0))
        .getAsJsonArray()
        .asList()
        .stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  private static Instant inMinutes(int minutes) {
    return Instant.now().plus(Duration.ofMinutes(minutes));
  }
}
