package io.dmutex.spring.internal.lifecycle;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The annotated calls of one context that have their locks and have not yet ended. */
public final class RunningCalls {
  private final Map<Object, CompletableFuture<Void>> ends = new ConcurrentHashMap<>();

  /** Counts a call until that future completes. */
  public void add(CompletableFuture<Void> end) {
    Object call = new Object();
    ends.put(call, end);
    end.thenRun(() -> ends.remove(call));
  }

  /** Returns a future for the end of the calls that are running now. */
  CompletableFuture<Void> end() {
    return CompletableFuture.allOf(ends.values().toArray(CompletableFuture<?>[]::new));
  }
}
