package io.dmutex.redis.internal.admin;

import io.dmutex.MutexInfo;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Reply;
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
  private static final int LONGEST_NAME = 512;

  private final Inquiry inquiry;
  private final Layout layout;
  private final String prefix;
  private final int limit;
  private final Function<String, CompletableFuture<Optional<MutexInfo>>> inspect;
  private final Map<String, MutexInfo> found = new HashMap<>();

  Listing(
      Inquiry inquiry,
      String prefix,
      int limit,
      Function<String, CompletableFuture<Optional<MutexInfo>>> inspect) {
    this.inquiry = inquiry;
    this.layout = inquiry.wiring.layout();
    this.prefix = prefix;
    this.limit = limit;
    this.inspect = inspect;
  }

  List<MutexInfo> found() {
    return List.copyOf(found.values());
  }

  CompletableFuture<Router> scan(Router router) {
    return inquiry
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
    inquiry
        .ask(router, Op.scan(layout, slot, cursor, prefix))
        .thenCompose(page -> inspectAll(page).thenApply(inspected -> Result.text(page.first())))
        .whenComplete(
            (next, failure) -> {
              if (failure != null) {
                done.completeExceptionally(failure);
              } else if (next.equals(FIRST_AND_LAST_CURSOR) || found.size() >= limit) {
                done.complete(true);
              } else {
                scanFrom(next, router, slot, done);
              }
            });
  }

  private CompletableFuture<Void> inspectAll(Reply page) {
    return CompletableFuture.allOf(
        ((List<?>) page.second())
            .stream()
                .flatMap(key -> layout.nameOf((byte[]) key).stream())
                .filter(name -> name.length() <= LONGEST_NAME && !found.containsKey(name))
                .map(name -> inspect.apply(name).thenAccept(info -> info.ifPresent(this::add)))
                .toArray(CompletableFuture<?>[]::new));
  }

  /** Without a prefix, every key in the database would pass for someone's lock. */
  private void add(MutexInfo info) {
    if (!info.isForeign() || !inquiry.wiring.settings().prefix().isEmpty()) {
      found.put(info.name(), info);
    }
  }
}
