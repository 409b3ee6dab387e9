package io.dmutex.redis.internal.admin;

import io.dmutex.redis.internal.transport.Router;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** Asks all stores at once and goes on with a majority. A single store is its own majority. */
record Quorum(List<Router> routers) {
  boolean isSingle() {
    return routers.size() == 1;
  }

  int majority() {
    return routers.size() / 2 + 1;
  }

  /**
   * Gathers answers until a majority has given some that are conclusive, or no more can come. Fails
   * if no majority can answer.
   */
  <T> CompletableFuture<List<T>> gather(
      Function<Router, CompletableFuture<T>> ask, Predicate<List<T>> conclusive) {
    CompletableFuture<List<T>> gathered = new CompletableFuture<>();
    List<T> answers = new ArrayList<>();
    List<Throwable> failures = new ArrayList<>();
    for (Router router : routers) {
      ask.apply(router)
          .whenComplete(
              (answer, failure) -> {
                if (failure == null) {
                  answers.add(answer);
                } else {
                  failures.add(failure);
                }
                boolean last = answers.size() + failures.size() == routers.size();
                if (routers.size() - failures.size() < majority()) {
                  gathered.completeExceptionally(failures.get(0));
                } else if (answers.size() >= majority() && (last || conclusive.test(answers))) {
                  gathered.complete(List.copyOf(answers));
                }
              });
    }
    return gathered;
  }
}
