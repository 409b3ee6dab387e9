package io.dmutex.internal.lease;

import io.dmutex.internal.concurrent.Scheduler;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The requests of one admin call. They are repeated through outages until the call is over. */
public final class AdminCall {
  /** Sends one request to a store. */
  @FunctionalInterface
  public interface Question<T> {
    /** Sends it once more. */
    Pending send(Callback<T> callback);
  }

  private final Scheduler scheduler;
  private final Intervals intervals;
  private final Set<Asking<?>> open = new HashSet<>();
  private boolean over;

  private AdminCall(Scheduler scheduler, Intervals intervals) {
    this.scheduler = scheduler;
    this.intervals = intervals;
  }

  /** Does the work on the scheduler, until the returned future completes or is cancelled. */
  public static <T> CompletableFuture<T> run(
      Scheduler scheduler, Intervals intervals, Function<AdminCall, CompletableFuture<T>> work) {
    AdminCall call = new AdminCall(scheduler, intervals);
    CompletableFuture<T> answer =
        CompletableFuture.supplyAsync(() -> work.apply(call), scheduler)
            .thenCompose(Function.identity());
    answer.whenComplete((value, failure) -> scheduler.execute(call::end));
    return answer;
  }

  /** Asks until there is an answer or a final failure. The future completes on the scheduler. */
  public <T> CompletableFuture<T> ask(Question<T> question) {
    Asking<T> asking = new Asking<>(question);
    asking.send();
    return asking.answer;
  }

  private void end() {
    over = true;
    open.forEach(asking -> asking.pending.cancel());
  }

  private final class Asking<T> implements Callback<T> {
    final CompletableFuture<T> answer = new CompletableFuture<>();
    final Question<T> question;
    Pending pending = () -> false;
    int failures;

    Asking(Question<T> question) {
      this.question = question;
    }

    void send() {
      if (!over) {
        open.add(this);
        pending = question.send(this);
      }
    }

    @Override
    public void answered(T value) {
      open.remove(this);
      answer.complete(value);
    }

    @Override
    public void failed(StoreFailure failure, boolean mayHaveRun) {
      open.remove(this);
      if (failure.isFinal(/* waits= */ false, ++failures)) {
        answer.completeExceptionally(failure);
      } else {
        scheduler.after(failures == 1 ? 0 : intervals.retryDelay(), this::send);
      }
    }
  }
}
