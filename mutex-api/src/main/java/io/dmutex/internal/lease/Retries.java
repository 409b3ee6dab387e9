package io.dmutex.internal.lease;

import io.dmutex.internal.concurrent.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Requests that have failed. They are sent again together, on one timer however many they are. */
final class Retries {
  private final Scheduler scheduler;
  private final Intervals intervals;
  private final Set<Sender> senders = new LinkedHashSet<>();
  private boolean planned;

  Retries(Scheduler scheduler, Intervals intervals) {
    this.scheduler = scheduler;
    this.intervals = intervals;
  }

  void add(Sender sender) {
    senders.add(sender);
    if (!planned) {
      planned = true;
      scheduler.after(intervals.retryDelay(), this::run);
    }
  }

  boolean contains(Sender sender) {
    return !senders.isEmpty() && senders.contains(sender);
  }

  void remove(Sender sender) {
    senders.remove(sender);
  }

  private void run() {
    List<Sender> due = List.copyOf(senders);
    senders.clear();
    planned = false;
    due.forEach(Sender::send);
  }
}
