package io.dmutex.redis.internal.admin;

import io.dmutex.MutexInfo;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.Router;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One search for held locks: scans each shard a page at a time, and inspects what it finds. */
final class Listing {
  private static final String FIRST_AND_LAST_CURSOR = "0";
  private static final int MAX_NAME = 512;

  private final Requests requests;
  private final Layout layout;
  private final String prefix;
  private final int limit;
  private final Runnable onProgress;
  private final Function<String, CompletableFuture<Optional<MutexInfo>>> inspect;
  private final Map<String, MutexInfo> found = new HashMap<>();

  Listing(
      Requests requests,
      String prefix,
      int limit,
      Runnable onProgress,
      Function<String, CompletableFuture<Optional<MutexInfo>>> inspect) {
    this.requests = requests;
    this.layout = requests.context().layout();
    this.prefix = prefix;
    this.limit = limit;
    this.onProgress = onProgress;
    this.inspect = inspect;
  }

  List<MutexInfo> found() {
    return List.copyOf(found.values());
  }

  CompletableFuture<Router> scan(Router router) {
    return requests
        .shardsOf(router)
        .thenCompose(
            slots ->
                CompletableFuture.allOf(
                    slots.stream()
                        .map(slot -> scanShard(router, slot))
                        .toArray(CompletableFuture<?>[]::new)))
        .thenApply(done -> router);
  }

  private CompletableFuture<Boolean> scanShard(Router router, int slot) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    scanFrom(FIRST_AND_LAST_CURSOR, router, slot, done);
    return done;
  }

  /** Not a chain of futures, which would grow with the number of pages. */
  private void scanFrom(String cursor, Router router, int slot, CompletableFuture<Boolean> done) {
    requests
        .ask(router, Op.scan(layout, slot, cursor, prefix))
        .thenCompose(page -> inspectAll(page).thenApply(inspected -> Result.text(page.first())))
        .whenComplete(
            (next, failure) -> {
              if (failure != null) {
                done.completeExceptionally(failure);
              } else if (next.equals(FIRST_AND_LAST_CURSOR) || found.size() >= limit) {
                done.complete(true);
              } else {
                onProgress.run();
                scanFrom(next, router, slot, done);
              }
            });
  }

  private CompletableFuture<Void> inspectAll(Answer page) {
    return CompletableFuture.allOf(
        ((List<?>) page.second())
            .stream()
                .flatMap(key -> layout.nameOf((byte[]) key).stream())
                .filter(name -> name.length() <= MAX_NAME && !found.containsKey(name))
                .map(name -> inspect.apply(name).thenAccept(info -> info.ifPresent(this::add)))
                .toArray(CompletableFuture<?>[]::new));
  }

  /** Without a prefix, every key in the database would pass for someone's lock. */
  private void add(MutexInfo info) {
    if (!info.isForeign() || !requests.context().settings().prefix().isEmpty()) {
      found.put(info.name(), info);
    }
  }
}
