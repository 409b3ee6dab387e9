package io.dmutex.redis;

import static io.dmutex.internal.lease.Status.BUSY;
import static io.dmutex.internal.lease.Status.DONE;
import static io.dmutex.internal.lease.Status.GRANTED;
import static io.dmutex.internal.lease.Status.QUEUED;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.redis.ReleasedScript.Answer;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Marker;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Script;
import io.dmutex.redis.internal.script.ScriptReply;
import io.dmutex.redis.internal.script.ServerView;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Runs operations of today's script and of the last release's on one lock, in a seeded order. */
class InterleavingTest extends RedisTestBase {
  private static final List<Integer> LIMITS =
      List.of(Limits.EXCLUSIVE, 2, 3, Limits.SHARED, Limits.SHARED);

  /** One attempt, and what it has been told. */
  private static final class Actor {
    LockRequest request;
    boolean isOld;
    long token;

    /** Whether only its minimum keeps it. */
    boolean released;
  }

  private final Layout layout = Layout.plain(prefix);
  private final List<Actor> open = new ArrayList<>();
  private final List<Actor> inOrderOfArrival = new ArrayList<>();
  private Jedis redis;
  private ReleasedScript old;
  private Script script;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("dmutex.seeds", 3));
  }

  @BeforeEach
  void loadScripts() throws InterruptedException {
    redis = outsider();
    old = new ReleasedScript(redis, prefix, "a", /* redlock= */ false);
    MutexUri uri = MutexUri.parse(server.uri() + "?restart-wait=0s&" + NO_HEARTBEAT);
    script = new Script(RedisUri.of(uri).settings(), layout, /* redlock= */ false);
    send(Op.ping(0), /* cached= */ false);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void limitsAndOrderHoldAndNothingIsLeft(long seed) {
    Random random = new Random(seed);
    for (int step = 0; step < 1500; step++) {
      int chosen = random.nextInt(6);
      if (chosen >= open.size()) {
        arrive(random, "id-" + step);
      } else if (random.nextInt(3) > 0) {
        heartbeat(open.get(chosen));
      } else {
        end(open.get(chosen), random.nextBoolean());
      }
      List<Actor> holders = open.stream().filter(actor -> actor.token > 0).toList();
      assertThat(holders).allMatch(holder -> holders.size() <= holder.request.limit());
    }
    while (!open.isEmpty()) {
      heartbeat(open.get(0));
      assertThat(open.get(0).token).as("the oldest attempt's token").isPositive();
      end(open.get(0), /* keepMinimum= */ false);
    }

    assertThat(inOrderOfArrival.stream().map(actor -> actor.token).filter(token -> token > 0))
        .hasSizeGreaterThan(50)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(redis.keys(prefix + "a*")).isEmpty();
  }

  /**
   * A client passes the lock along three holds, and its requests arrive in any order, and twice.
   */
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
  void passesMayBeLateAndRepeated(long seed) {
    List<Actor> row = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Actor actor = new Actor();
      actor.request = new LockRequest("a", "id-" + i, new Holder("host", 1, ""), true, 0);
      actor.token = ask(actor, Operation.WAIT).number();
      row.add(actor);
    }
    Actor last = row.get(2);
    Actor next = row.get(3);
    List<Runnable> requests = new ArrayList<>();
    AtomicBoolean released = new AtomicBoolean();
    for (int copy = 0; copy < 2; copy++) {
      requests.add(() -> pass(row.get(0), row.get(1)));
      requests.add(() -> pass(row.get(1), last));
      requests.add(
          () -> {
            ask(last, Operation.LEAVE);
            released.set(true);
          });
    }
    Collections.shuffle(requests, new Random(seed));

    for (Runnable request : requests) {
      request.run();
      assertThat(ask(next, Operation.POLL))
          .isEqualTo(new Answer(released.get() ? GRANTED : QUEUED, next.token));
    }
    ask(next, Operation.LEAVE);
    assertThat(redis.keys(prefix + "a*")).isEmpty();
  }

  private void pass(Actor from, Actor heir) {
    StoreRequest pass =
        new StoreRequest(
            Operation.PASS,
            heir.request,
            heir.token,
            StoreRequest.Priority.URGENT,
            0,
            from.request.id());
    send(Op.of(pass, layout, "NEW"), /* cached= */ true);
  }

  private void arrive(Random random, String id) {
    Actor actor = new Actor();
    actor.isOld = random.nextInt(3) == 0;
    int limit = actor.isOld ? Limits.EXCLUSIVE : LIMITS.get(random.nextInt(LIMITS.size()));
    long minimum = !actor.isOld && random.nextInt(4) == 0 ? 7_200_000 : 0;
    boolean waits = random.nextInt(4) > 0;
    actor.request = new LockRequest("a", id, new Holder("host", 1, ""), waits, 0, limit, minimum);
    Operation operation = waits ? Operation.WAIT : Operation.TRY;
    // Each may run twice.
    Answer answer = ask(actor, operation);
    if (random.nextBoolean()) {
      answer = ask(actor, operation);
    }
    assertThat(answer.status()).isIn(GRANTED, waits ? QUEUED : BUSY);
    if (answer.status() != BUSY) {
      actor.token = answer.status() == GRANTED ? answer.number() : 0;
      open.add(actor);
      inOrderOfArrival.add(actor);
    }
  }

  private void heartbeat(Actor actor) {
    if (actor.token == 0) {
      Answer answer = ask(actor, Operation.POLL);
      assertThat(answer.status()).isIn(GRANTED, QUEUED);
      actor.token = answer.status() == GRANTED ? answer.number() : 0;
    } else {
      assertThat(ask(actor, Operation.RENEW).status()).isEqualTo(DONE);
    }
  }

  private void end(Actor actor, boolean keepMinimum) {
    if (actor.released) {
      Op revoke = Op.revoke(layout.keysOf("a"), actor.request.id());
      assertThat(send(revoke, /* cached= */ true).status()).isEqualTo(DONE);
      open.remove(actor);
    } else if (keepMinimum && actor.token > 0 && actor.request.minHoldMillis() > 0) {
      assertThat(ask(actor, Operation.RELEASE).status()).isEqualTo(DONE);
      actor.released = true;
    } else {
      Answer answer = ask(actor, Operation.LEAVE);
      assertThat(answer.status() == DONE || actor.token == 0).as("found its hold").isTrue();
      open.remove(actor);
    }
  }

  private Answer ask(Actor actor, Operation operation) {
    if (actor.isOld) {
      String name = operation.name().replace("poll", "check");
      return old.run(
          operation.equals(Operation.RENEW) ? name + actor.token : name, actor.request.id());
    }
    StoreRequest request =
        new StoreRequest(operation, actor.request, actor.token, StoreRequest.Priority.URGENT);
    return send(Op.of(request, layout, "NEW"), /* cached= */ true);
  }

  private Answer send(Op op, boolean cached) {
    Command call = script.call(List.of(op), new ServerView(0, Marker.NONE, true, 0), cached, false);
    Object values =
        redis.sendCommand(
            Protocol.Command.valueOf(call.name()), call.arguments().toArray(byte[][]::new));
    ScriptReply reply = new ScriptReply((List<?>) values);
    assertThat(reply.status(0)).as(Result.text(reply.first(0))).isNotNull();
    return new Answer(reply.status(0), (Long) reply.first(0));
  }
}
