package io.dmutex.redis.internal.admin;

import io.dmutex.MutexWaiter;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Answer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Reads a lock's first waiters from one store, or from a majority of Redlock's. */
final class WaiterList {
  private WaiterList() {}

  static CompletableFuture<List<MutexWaiter>> read(
      Requests requests, Quorum quorum, String name, int limit) {
    Op op = Op.waiters(requests.context().layout().keysOf(name), limit);
    return quorum
        .gather(
            router -> requests.ask(router, op).thenApply(WaiterList::waitersIn), answers -> true)
        .thenApply(queues -> quorum.isSingle() ? queues.get(0) : merge(queues, limit));
  }

  private static List<MutexWaiter> waitersIn(Answer answer) {
    List<?> entries = (List<?>) answer.first();
    List<?> times = (List<?>) answer.second();
    List<MutexWaiter> waiters = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Instant since = Instant.EPOCH.plus((Long) times.get(i), ChronoUnit.MICROS);
      waiters.add(Values.describeWaiter(Result.text(entries.get(i)), since));
    }
    return waiters;
  }

  /**
   * Redlock's waiters have the same ticket on every server. One that some of the majority lack is
   * arriving or leaving, or is the holder, which a server that voted for another still has queued.
   */
  private static List<MutexWaiter> merge(List<List<MutexWaiter>> queues, int limit) {
    return queues.stream()
        .flatMap(List::stream)
        .collect(Collectors.groupingBy(MutexWaiter::id, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(seen -> seen.size() == queues.size())
        .map(seen -> seen.get(0))
        .limit(limit)
        .toList();
  }
}
