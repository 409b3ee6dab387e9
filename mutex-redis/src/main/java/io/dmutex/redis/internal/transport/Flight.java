package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Answer;
import io.dmutex.redis.internal.script.Status;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls that leave together: the commands that carry them, and the sharing out of the results. */
final class Flight {
  private static final Command ASKING = Command.of("ASKING");

  private final Wiring wiring;
  private final boolean replicated;
  private final ServerInfo server;
  private final long sentAt = System.nanoTime();

  /** The calls of each run of the script. */
  private final List<List<Call>> batches = new ArrayList<>(1);

  Flight(Wiring wiring, List<Call> calls, boolean replicated, ServerInfo server) {
    this.wiring = wiring;
    this.replicated = replicated;
    this.server = server;
    List<Call> batch = null;
    for (Call call : calls) {
      call.markSent();
      if (call.alone || wiring.layout().isSharded()) {
        batches.add(List.of(call));
        batch = null;
        continue;
      }
      if (batch == null) {
        batch = new ArrayList<>(calls.size());
        batches.add(batch);
      }
      batch.add(call);
    }
  }

  long age() {
    return System.nanoTime() - sentAt;
  }

  List<Command> commands(boolean scriptSent) {
    List<Command> commands = new ArrayList<>(batches.size() + 1);
    boolean cached = scriptSent;
    boolean sourceIncluded = false;
    for (List<Call> batch : batches) {
      if (batch.get(0).asking) {
        commands.add(ASKING);
      }
      // A redirected EVAL caches nothing, so a call that has been around once brings its own.
      for (Call call : batch) {
        cached &= !call.needsSource || (sourceIncluded && call.detours < 2);
      }
      commands.add(wiring.script().call(batch.stream().map(Call::op).toList(), cached));
      sourceIncluded |= !cached;
      cached = true;
    }
    if (replicated) {
      // WAIT covers all that the server wrote before this connection's last write.
      long millis = NANOSECONDS.toMillis(wiring.pace().replyTimeout() / 2);
      commands.add(Command.of("WAIT", Integer.toString(replicas()), Long.toString(millis)));
    }
    return commands;
  }

  /** Answers, fails or sends again every call. */
  void land(List<Result> results, Consumer<Call> again, BiConsumer<Call, RedisFailure> fail) {
    RedisFailure shortfall = replicated ? shortfall(results.get(results.size() - 1)) : null;
    Iterator<Result> next = results.iterator();
    for (List<Call> batch : batches) {
      if (batch.get(0).asking) {
        next.next();
      }
      Result result = next.next();
      RedisFailure failure = result.failure();
      for (int i = 0; i < batch.size(); i++) {
        Call call = batch.get(i);
        if (failure == null) {
          answer(call, Answer.of(result.values(), i, call.op()), shortfall, fail);
        } else if (failure.is("NOSCRIPT") && call.mayDetour()) {
          call.needsSource = true;
          again.accept(call);
        } else if (failure.kind() == Kind.DENIED && batch.size() > 1) {
          // One key that the ACL denies fails the whole script.
          call.alone = true;
          again.accept(call);
        } else {
          fail.accept(call, failure);
        }
      }
    }
  }

  private void answer(
      Call call,
      Answer answer,
      @Nullable RedisFailure shortfall,
      BiConsumer<Call, RedisFailure> fail) {
    Status status = answer.status();
    if (status == Status.FAILED) {
      String words = Result.text(answer.first());
      fail.accept(call, RedisFailure.fromServer(words).between(server.heading(), ""));
    } else if (shortfall != null && status == Status.DONE) {
      fail.accept(call, shortfall);
    } else {
      call.caller.answered(
          call, new Reply(status, answer.first(), answer.second(), sentAt, server));
    }
  }

  private @Nullable RedisFailure shortfall(Result wait) {
    if (wait.failure() != null) {
      return wait.failure();
    }
    long acknowledged = (Long) wait.values().get(0);
    return acknowledged >= replicas()
        ? null
        : RedisFailure.of(
            Kind.REFUSED,
            "%sonly %d of the %d replicas asked for acknowledged the grant"
                .formatted(server.heading(), acknowledged, replicas()));
  }

  private int replicas() {
    return wiring.settings().replicas();
  }
}
