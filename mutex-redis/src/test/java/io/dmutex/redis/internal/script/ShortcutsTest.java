package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.spi.Holder;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ServerExtension;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the same random operations through the script with its shortcuts, and without them. */
@ExtendWith(ServerExtension.class)
class ShortcutsTest {
  private static final List<String> NAMES = List.of("a", "b");
  private static final List<Op.Type> TYPES =
      List.of(Op.Type.WAIT, Op.Type.WAIT, Op.Type.LEAVE, Op.Type.LEAVE, Op.Type.TRY, Op.Type.CHECK);

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void shortcutsChangeNothingButTheSpeed(long seed, RedisServer server) throws Exception {
    Random random = new Random(seed);
    try (ScriptRunner whole = new ScriptRunner(server, "");
        ScriptRunner general = new ScriptRunner(server, shortcuts())) {
      for (int step = 0; step < 700; step++) {
        String as = "seed " + seed + ", step " + step;
        if (random.nextInt(12) == 0) {
          List.of(whole, general).forEach(mishap(random));
        } else {
          List<ScriptRunner.Step> batch = batch(random);
          assertThat(whole.run(batch)).as(as + ": " + batch).isEqualTo(general.run(batch));
        }
        for (String name : NAMES) {
          assertThat(whole.stateOf(name)).as(as).isEqualTo(general.stateOf(name));
        }
      }
      assertThat(whole.hints()).isNotEmpty().isEqualTo(general.hints());
    }
  }

  /** An attempt has one request under way at a time. */
  private static List<ScriptRunner.Step> batch(Random random) {
    List<ScriptRunner.Step> batch = new ArrayList<>();
    int first = random.nextInt(4);
    for (int i = 0, size = random.nextInt(3) == 0 ? 3 : 1; i < size; i++) {
      batch.add(
          new ScriptRunner.Step(pick(TYPES, random), pick(NAMES, random), claim((first + i) % 4)));
    }
    return batch;
  }

  private static Consumer<ScriptRunner> mishap(Random random) {
    String name = pick(NAMES, random);
    String claim = claim(random.nextInt(4));
    List<Consumer<ScriptRunner>> mishaps =
        List.of(
            runner -> runner.expireLock(name),
            runner -> runner.expireLock(name),
            runner -> runner.expireWaiter(name, claim),
            runner -> runner.lockFromOutside(name, /* asString= */ true),
            runner -> runner.lockFromOutside(name, /* asString= */ false),
            ScriptRunner::setClockBack,
            ScriptRunner::clear);
    return pick(mishaps, random);
  }

  /** One id begins with another, and a label has spaces. */
  private static String claim(int attempt) {
    return Values.claim("1".repeat(attempt + 1), "client", new Holder("host", 7, "a " + attempt));
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String shortcuts() throws Exception {
    try (InputStream in = Script.class.getResourceAsStream("shortcuts.lua")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
