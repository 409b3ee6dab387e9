package io.dmutex.redis.internal.admin;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Call;
import io.dmutex.redis.internal.transport.Reply;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.Wiring;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The requests of one admin call. They are repeated through outages until the call is over. */
final class Inquiry {
  final Wiring wiring;
  private final Set<Call> open = new HashSet<>();
  private boolean over;

  private Inquiry(Wiring wiring) {
    this.wiring = wiring;
  }

  /** Does the work on the loop, and stops it when the returned future completes or is cancelled. */
  static <T> CompletableFuture<T> run(Wiring wiring, Function<Inquiry, CompletableFuture<T>> work) {
    Inquiry inquiry = new Inquiry(wiring);
    CompletableFuture<T> answer =
        CompletableFuture.supplyAsync(() -> work.apply(inquiry), wiring.loop())
            .thenCompose(Function.identity());
    answer.whenComplete((value, failure) -> wiring.loop().execute(inquiry::end));
    return answer;
  }

  /** Runs one operation. The future completes on the loop. */
  CompletableFuture<Reply> ask(Router router, Op op) {
    return ask(router, op, Call.Priority.URGENT);
  }

  CompletableFuture<Reply> ask(Router router, Op op, Call.Priority priority) {
    Question question = new Question(router, op, priority);
    question.send();
    return question.reply;
  }

  /** Returns one slot of each of a store's primaries, once it has been reached. */
  CompletableFuture<List<Integer>> shardsOf(Router router) {
    if (!router.shards().isEmpty()) {
      return CompletableFuture.completedFuture(router.shards());
    }
    return ask(router, Op.ping(wiring.layout(), 0)).thenApply(reply -> router.shards());
  }

  private void end() {
    over = true;
    open.forEach(Call::cancel);
  }

  private final class Question implements Call.Caller {
    final CompletableFuture<Reply> reply = new CompletableFuture<>();
    private final Router router;
    private final Op op;
    private final Call.Priority priority;
    private int failures;

    Question(Router router, Op op, Call.Priority priority) {
      this.priority = priority;
      this.router = router;
      this.op = op;
    }

    void send() {
      if (!over) {
        Call call = new Call(op, priority, this);
        open.add(call);
        router.submit(call);
      }
    }

    @Override
    public void answered(Call call, Reply answer) {
      open.remove(call);
      reply.complete(answer);
    }

    @Override
    public void failed(Call call, RedisFailure failure) {
      open.remove(call);
      if (failure.isFinal(/* patient= */ false, ++failures)) {
        reply.completeExceptionally(failure);
      } else {
        wiring.loop().after(failures == 1 ? 0 : wiring.pace().retryDelay(), this::send);
      }
    }
  }
}
