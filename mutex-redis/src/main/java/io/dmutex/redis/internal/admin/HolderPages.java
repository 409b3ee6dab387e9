package io.dmutex.redis.internal.admin;

import io.dmutex.MutexInfo;
import io.dmutex.internal.lease.Status;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.Router;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Reads a lock's holders from one store, oldest first and a page at a time. */
final class HolderPages {
  private static final int PAGE = 500;

  /** A listing reads the first page of every lock, hundreds in one run of the script. */
  private static final int FIRST_PAGE = 8;

  private final Requests requests;
  private final Router router;
  private final String name;
  private final boolean all;

  /** By id, since pages overlap. */
  private final Map<String, MutexInfo> found = new LinkedHashMap<>();

  private final CompletableFuture<List<MutexInfo>> done = new CompletableFuture<>();

  private HolderPages(Requests requests, Router router, String name, boolean all) {
    this.requests = requests;
    this.router = router;
    this.name = name;
    this.all = all;
  }

  static CompletableFuture<List<MutexInfo>> readAll(Requests requests, Router router, String name) {
    return new HolderPages(requests, router, name, /* all= */ true).start();
  }

  /** Reads only until it has found one. */
  static CompletableFuture<List<MutexInfo>> readFirst(
      Requests requests, Router router, String name) {
    return new HolderPages(requests, router, name, /* all= */ false).start();
  }

  private CompletableFuture<List<MutexInfo>> start() {
    readFrom(1, FIRST_PAGE);
    return done;
  }

  /** Not a chain of futures, which would grow with the number of pages. */
  private void readFrom(long token, int size) {
    requests
        .ask(router, Op.inspect(requests.context().layout().keysOf(name), token, size))
        .thenApply(this::add)
        .whenComplete(
            (next, failure) -> {
              if (failure != null) {
                done.completeExceptionally(failure);
              } else if (next == 0 || (!all && !found.isEmpty())) {
                done.complete(List.copyOf(found.values()));
              } else {
                readFrom(next, PAGE);
              }
            });
  }

  /** Returns the token to go on from, or 0. */
  private long add(Answer page) {
    if (page.status() != Status.DONE) {
      found.clear();
      return 0;
    }
    List<?> numbers = (List<?>) page.second();
    int waiters = ((Long) numbers.get(0)).intValue();
    int holders = ((Long) numbers.get(1)).intValue();
    for (Object value : (List<?>) page.first()) {
      Values.describe(name, Result.text(value), waiters, page.marker().floor())
          .ifPresent(info -> add(info.withHolders(holders)));
    }
    return (Long) numbers.get(2);
  }

  private void add(MutexInfo info) {
    if (!info.isShared() && info.permits().isEmpty()) {
      found.clear(); // Those on earlier pages have left.
    }
    found.put(info.holdId(), info);
  }
}
