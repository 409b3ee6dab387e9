package io.dmutex.spring.internal.hold;

import io.dmutex.Hold;
import io.dmutex.internal.engine.ThreadHold;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Holds that are released together: those of one call, or of all the calls in one transaction.
 *
 * <p>If a transaction calls {@code reserve("a")} and then {@code ship("a")}, the first call
 * acquires the lock and the scope keeps it. The second runs under the kept hold.
 *
 * <p>The engine knows which thread has a lock. The scope only tells it when that thread is done:
 *
 * <pre>
 * Still open                                          The holds are
 * a blocking call, or a transaction on the thread     the thread's, which can re-enter them
 * only asynchronous work, or a reactive transaction   detached: the thread waits like any other
 * nothing                                             due for release
 * </pre>
 *
 * Invariant: no call enters a name while asynchronous work runs under it.
 */
public final class HoldScope {
  private final Map<String, Hold> kept = new HashMap<>();

  /** For each kept name, how many holders the form admits in which it was taken. */
  private final Map<String, Integer> limits = new HashMap<>();

  /** The names of the calls that are running on the thread, once for each call. */
  private final List<String> blocking = new ArrayList<>();

  /** The names of the futures and publishers that have not ended. */
  private final List<String> async = new ArrayList<>();

  private final Map<MethodHold, CompletableFuture<Void>> cancelled = new HashMap<>();
  private int threadTransactions;
  private int reactiveTransactions;

  /** Returns the refusal of a call that can neither share a lock nor be granted it. */
  public static IllegalStateException wouldWaitForItself(String name, String because) {
    return new IllegalStateException(
        "This call would wait for itself on lock %s: %s".formatted(Names.quote(name), because));
  }

  /** Returns the hold for a leader's work. Its scope never ends, since the engine releases it. */
  public static MethodHold viewOfTerm(String name, int limit, Hold hold) {
    HoldScope scope = new HoldScope();
    scope.enter(List.of(name), /* isAsync= */ false);
    scope.keep(List.of(name), limit, hold);
    return scope.view(List.of(name));
  }

  /**
   * Begins a call, and returns the names that it has yet to acquire.
   *
   * @param isAsync whether it is a publisher's, which is asynchronous from the start
   */
  public synchronized List<String> enter(List<String> names, boolean isAsync) {
    for (String name : names) {
      Hold hold = kept.get(name);
      if (async.contains(name)) {
        throw wouldWaitForItself(
            name, "a future or publisher in the same transaction has it, and has not ended");
      } else if (hold != null) {
        hold.ensureValid();
      }
    }
    (isAsync ? async : blocking).addAll(names);
    return names.stream().filter(name -> !kept.containsKey(name)).toList();
  }

  /** Takes over a hold that a call has acquired. */
  public synchronized void keep(List<String> names, int limit, Hold hold) {
    names.forEach(name -> kept.put(name, hold));
    names.forEach(name -> limits.put(name, limit));
  }

  /** Tells whether the scope has the name through an entry of its thread. */
  public synchronized boolean isThreads(String name) {
    return kept.get(name) instanceof ThreadHold;
  }

  /** Tells whether the scope has the name in a form that admits more holders than that. */
  public synchronized boolean sharesBeyond(String name, int limit) {
    return limits.getOrDefault(name, limit) > limit;
  }

  /**
   * Tells whether the scope has the name for a call that has returned, so that another transaction
   * cannot use it. A thread may re-enter a hold that others share, which guards no changes.
   */
  public synchronized boolean keepsAfterReturn(String name) {
    return kept.containsKey(name)
        && !blocking.contains(name)
        && !(isThreads(name) && sharesBeyond(name, Limits.EXCLUSIVE));
  }

  /** Tells whether anything on the thread has the name besides the call that asks. */
  public synchronized boolean isReentered(String name) {
    return Collections.frequency(blocking, name) + Collections.frequency(async, name) > 1
        || (kept.get(name) instanceof ThreadHold entry && entry.isReentry());
  }

  /** Returns the hold for the body of a call that has all of its names. */
  public synchronized MethodHold view(List<String> names) {
    Map<String, Hold> holds = new LinkedHashMap<>();
    names.forEach(name -> holds.put(name, kept.get(name)));
    return new MethodHold(this, holds);
  }

  /**
   * Notes that a call's work goes on without its thread, until that future completes.
   *
   * @param wasAsync whether the call entered as asynchronous
   */
  public synchronized void continueAsync(
      List<String> names, boolean wasAsync, CompletableFuture<Void> end) {
    if (!wasAsync) {
      names.forEach(blocking::remove);
      async.addAll(names);
    }
    entriesAmong(names.stream().map(kept::get)).forEach(entry -> entry.lendUntil(end));
    detachIfThreadIsDone();
  }

  /** Returns the holds that it has now. */
  public synchronized List<Hold> holds() {
    return kept.values().stream().distinct().toList();
  }

  /** Throws if one of the holds was lost. */
  public synchronized void ensureValid() {
    kept.values().forEach(Hold::ensureValid);
  }

  /** Notes a call whose body runs on although its subscriber has cancelled. */
  public synchronized void addCancelled(MethodHold call, CompletableFuture<Void> end) {
    cancelled.put(call, end);
  }

  /** Returns the end of each such call. */
  public synchronized Map<MethodHold, CompletableFuture<Void>> cancelled() {
    return Map.copyOf(cancelled);
  }

  /** Ends a call, and returns the holds that are now due for release. */
  public synchronized List<Hold> leave(List<String> names, boolean isAsync) {
    names.forEach((isAsync ? async : blocking)::remove);
    return due();
  }

  /** Makes the holds wait for one more transaction. */
  public synchronized void joinTransaction(boolean isReactive) {
    count(isReactive, 1);
  }

  /** Ends one of the transactions, and returns the holds that are now due for release. */
  public synchronized List<Hold> endTransaction(boolean isReactive) {
    count(isReactive, -1);
    return due();
  }

  private void count(boolean isReactive, int transactions) {
    if (isReactive) {
      reactiveTransactions += transactions;
    } else {
      threadTransactions += transactions;
    }
  }

  private List<Hold> due() {
    if (!isThreadDone() || reactiveTransactions > 0 || !async.isEmpty()) {
      detachIfThreadIsDone();
      return List.of();
    }
    List<Hold> due = holds();
    kept.clear();
    limits.clear();
    return due;
  }

  private boolean isThreadDone() {
    return blocking.isEmpty() && threadTransactions == 0;
  }

  private void detachIfThreadIsDone() {
    if (isThreadDone()) {
      entriesAmong(kept.values().stream()).forEach(ThreadHold::detach);
    }
  }

  /** A publisher's hold is no thread's entry, and neither is one from a decorated mutex. */
  private static Stream<ThreadHold> entriesAmong(Stream<Hold> holds) {
    return holds.filter(ThreadHold.class::isInstance).map(ThreadHold.class::cast).distinct();
  }
}
