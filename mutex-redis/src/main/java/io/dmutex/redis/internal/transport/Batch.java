package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Marker;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.ScriptReply;
import io.dmutex.redis.internal.script.ServerView;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls that leave together: the commands that carry them, and the sharing out of the results. */
final class Batch {
  private static final Command ASKING = Command.of("ASKING");

  private final ClientContext context;
  private final boolean replicated;
  private final ServerInfo server;
  private final Markers.Entry markers;
  private final long sentAt = System.nanoTime();

  /** The calls of each run of the script. */
  private final List<List<Call>> runs = new ArrayList<>(1);

  /** What each run was told. */
  private final List<ServerView> told = new ArrayList<>(1);

  Batch(
      ClientContext context,
      List<Call> calls,
      boolean replicated,
      ServerInfo server,
      Markers.Entry markers) {
    this.markers = markers;
    this.context = context;
    this.replicated = replicated;
    this.server = server;
    List<Call> run = null;
    for (Call call : calls) {
      call.markSent();
      if (call.alone || context.layout().isSharded()) {
        runs.add(List.of(call));
        run = null;
        continue;
      }
      if (run == null) {
        run = new ArrayList<>(calls.size());
        runs.add(run);
      }
      run.add(call);
    }
  }

  long age() {
    return System.nanoTime() - sentAt;
  }

  List<Command> commands(boolean scriptSent) {
    List<Command> commands = new ArrayList<>(runs.size() + 1);
    boolean cached = scriptSent;
    boolean sourceIncluded = false;
    for (List<Call> run : runs) {
      if (run.get(0).asking) {
        commands.add(ASKING);
      }
      // After NOSCRIPT, send the script's text, once for a batch. But an EVAL that is redirected
      // caches nothing, so a call that has heard NOSCRIPT twice brings the text itself.
      for (Call call : run) {
        cached &= !call.needsSource || (sourceIncluded && call.redirects < 2);
      }
      ServerView known = markers.forSlot(run.get(0).op().slot());
      told.add(known);
      List<Op> ops = run.stream().map(Call::op).toList();
      commands.add(context.script().call(ops, known, cached, run.get(0).needsKey));
      sourceIncluded |= !cached;
      cached = true;
    }
    if (replicated) {
      // WAIT covers all that the server wrote before this connection's last write.
      long millis = NANOSECONDS.toMillis(context.intervals().replyTimeout() / 2);
      commands.add(Command.of("WAIT", Integer.toString(replicas()), Long.toString(millis)));
    }
    return commands;
  }

  /** Answers, fails or sends again every call. */
  void complete(List<Result> results, Consumer<Call> again, BiConsumer<Call, RedisFailure> fail) {
    RedisFailure shortfall = replicated ? shortfall(results.get(results.size() - 1)) : null;
    Iterator<Result> next = results.iterator();
    Iterator<ServerView> known = told.iterator();
    for (List<Call> run : runs) {
      if (run.get(0).asking) {
        next.next();
      }
      Result result = next.next();
      RedisFailure failure = result.failure();
      ScriptReply reply = new ScriptReply(result.values());
      Marker marker = markers.update(known.next(), reply.news(), sentAt);
      for (int i = 0; i < run.size(); i++) {
        Call call = run.get(i);
        if (failure == null) {
          answer(call, reply, i, marker, shortfall, fail);
        } else if (failure.is("NOSCRIPT") && call.mayRedirect()) {
          call.needsSource = true;
          again.accept(call);
        } else if (failure.is(RedisFailure.KEYLESS) && !call.needsKey) {
          call.needsKey = true;
          again.accept(call);
        } else if (failure.kind() == Kind.DENIED && run.size() > 1) {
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
      ScriptReply reply,
      int index,
      Marker marker,
      @Nullable RedisFailure shortfall,
      BiConsumer<Call, RedisFailure> fail) {
    Status status = reply.status(index);
    if (status == null) {
      String words = Result.text(reply.first(index));
      fail.accept(call, RedisFailure.fromServer(words).between(server.heading(), ""));
    } else if (shortfall != null && status == Status.DONE) {
      fail.accept(call, shortfall);
    } else {
      call.answer(
          new Answer(status, reply.first(index), reply.second(index), sentAt, server, marker));
    }
  }

  private @Nullable RedisFailure shortfall(Result wait) {
    RedisFailure failure = wait.failure();
    if (failure != null) {
      return failure.kind() == Kind.DENIED
          ? failure.between("", " (the option replicas needs the command WAIT)")
          : failure;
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
    return context.settings().replicas();
  }
}
