package io.dmutex.redis.internal.admin;

import io.dmutex.internal.lease.AdminCall;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Router;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The operations of one admin call. Their futures complete on the scheduler. */
record Requests(ClientContext context, AdminCall call) {
  static <T> CompletableFuture<T> run(
      ClientContext context, Function<Requests, CompletableFuture<T>> work) {
    return AdminCall.run(
        context.scheduler(), context.intervals(), call -> work.apply(new Requests(context, call)));
  }

  CompletableFuture<Answer> ask(Router router, Op op) {
    return call.ask(callback -> router.send(op, StoreRequest.Priority.URGENT, callback));
  }

  /** Like {@link #ask}, but a request that is waiting to be sent outlasts the call. */
  CompletableFuture<Answer> deliver(Router router, Op op) {
    return call.ask(
        callback -> {
          router.send(op, StoreRequest.Priority.URGENT, callback);
          return () -> false;
        });
  }

  /** Returns one slot of each of a store's primaries, once it has been reached. */
  CompletableFuture<List<Integer>> shardsOf(Router router) {
    if (!router.shards().isEmpty()) {
      return CompletableFuture.completedFuture(router.shards());
    }
    return ask(router, Op.ping(0)).thenApply(answer -> router.shards());
  }
}
