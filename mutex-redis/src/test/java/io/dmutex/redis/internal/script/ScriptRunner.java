package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.redis.Subscription;
import io.dmutex.redis.internal.config.Settings;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.spi.Timing;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.params.ZAddParams;

/**
 * Runs the script under a prefix of its own, and describes what came of it. Tokens and tickets
 * appear as their rank among those of the same lock, so that two runs can be compared.
 */
final class ScriptRunner implements AutoCloseable {
  record Step(Op.Type type, String name, String claim) {}

  private static final Duration LEASE = Duration.ofHours(1);

  private final Layout layout = Layout.plain(UUID.randomUUID() + ":");
  private final Script script;
  private final Jedis redis;
  private final Subscription subscription;
  private final String leftOut;
  private final Map<String, TreeSet<Long>> numbers = new HashMap<>();

  ScriptRunner(RedisServer server, String leftOut) {
    this.leftOut = leftOut;
    Settings settings = Settings.DEFAULT.withTiming(new Timing(LEASE, Timing.DEFAULT.timeout()));
    script = new Script(settings, layout, /* redlock= */ false);
    redis = new Jedis(server.host(), server.port(), 30_000);
    subscription = new Subscription(server, layout.channels() + "client");
  }

  List<String> run(List<Step> steps) {
    List<Op> ops =
        steps.stream()
            .map(step -> Op.on(layout.keysOf(step.name()), step.type(), step.claim(), ""))
            .toList();
    byte[][] arguments = script.call(ops, /* cached= */ false).arguments().toArray(byte[][]::new);
    String source = Result.text(arguments[0]);
    assertThat(source).contains(leftOut);
    arguments[0] = source.replace(leftOut, "").getBytes(UTF_8);
    Object reply = redis.sendCommand(Protocol.Command.EVAL, arguments);

    List<String> answers = new ArrayList<>();
    for (int i = 0; i < ops.size(); i++) {
      Answer answer =
          Answer.of(reply instanceof List<?> values ? values : List.of(reply), i, ops.get(i));
      int rank = rank(steps.get(i).name(), (Long) answer.first());
      answers.add(answer.status() + " " + rank + " " + Long.signum((Long) answer.second()));
    }
    return answers;
  }

  List<String> stateOf(String name) {
    List<byte[]> keys = layout.keysOf(name).all();
    List<String> state = new ArrayList<>();
    state.add(redis.type(keys.get(0)).equals("string") ? holderOf(name) : redis.type(keys.get(0)));
    redis
        .zrangeWithScores(keys.get(1), 0, -1)
        .forEach(one -> state.add(one.getElement() + " " + rank(name, (long) one.getScore())));
    redis.zrangeWithScores(keys.get(2), 0, -1).stream()
        .map(one -> one.getElement() + leases((long) one.getScore() - System.currentTimeMillis()))
        .sorted()
        .forEach(state::add);
    keys.forEach(key -> state.add(leases(redis.pttl(key))));
    long highest = numbers.containsKey(name) ? numbers.get(name).last() : 0;
    assertThat(Long.parseLong("0" + Result.text(redis.get(keys.get(3)))))
        .as("the counter")
        .isGreaterThanOrEqualTo(highest);
    return state;
  }

  /** Returns the messages so far. */
  List<String> hints() throws InterruptedException {
    redis.publish(layout.channels() + "client", "end");
    List<String> hints = new ArrayList<>();
    for (String text = subscription.next(); !text.equals("end"); text = subscription.next()) {
      Hint hint = Hint.parse(text.getBytes(UTF_8), layout).orElseThrow();
      String name = hint.name();
      hints.add(
          List.of(name, hint.id(), rank(name, hint.token()), rank(name, hint.ticket())).toString());
    }
    return hints;
  }

  void expireLock(String name) {
    redis.del(lockOf(name));
  }

  void expireWaiter(String name, String claim) {
    byte[] deadlines = layout.keysOf(name).all().get(2);
    redis.zadd(deadlines, 1, claim.getBytes(UTF_8), ZAddParams.zAddParams().xx());
  }

  void lockFromOutside(String name, boolean asString) {
    expireLock(name);
    if (asString) {
      redis.set(lockOf(name), "theirs".getBytes(UTF_8));
    } else {
      redis.sadd(lockOf(name), "theirs".getBytes(UTF_8));
    }
  }

  /** Has the effect of that: the counter is ahead of the clock for a few steps. */
  void setClockBack() {
    redis.incrBy(layout.keysOf("any").all().get(3), 50_000);
  }

  /** Removes every lock and queue. */
  void clear() {
    numbers
        .keySet()
        .forEach(name -> layout.keysOf(name).all().stream().limit(3).forEach(redis::del));
  }

  @Override
  public void close() {
    clear();
    subscription.close();
    redis.close();
  }

  private String holderOf(String name) {
    String[] words = Result.text(redis.get(lockOf(name))).split(" ", 5);
    if (words.length == 5) {
      words[2] = " " + rank(name, Long.parseLong(words[2]));
      words[3] = leases(Long.parseLong(words[3]) + LEASE.toMillis() - System.currentTimeMillis());
    }
    return String.join(" ", words);
  }

  private byte[] lockOf(String name) {
    return layout.keysOf(name).all().get(0);
  }

  private int rank(String name, long number) {
    TreeSet<Long> seen = numbers.computeIfAbsent(name, unused -> new TreeSet<>(List.of(0L)));
    seen.add(number);
    return seen.headSet(number).size();
  }

  /** Tells apart "in about a lease", "never" and "gone". */
  private static String leases(long millis) {
    return " "
        + (millis < 0 ? Math.max(millis, -3) : Math.round((double) millis / LEASE.toMillis()));
  }
}
