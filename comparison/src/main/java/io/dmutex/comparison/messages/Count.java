package io.dmutex.comparison.messages;

import io.dmutex.comparison.results.Messages;
import org.jspecify.annotations.Nullable;

/** Running totals of traffic. */
record Count(long messages, long bytes) {
  static final Count NOTHING = new Count(0, 0);

  Count plus(Count more) {
    return new Count(messages + more.messages, bytes + more.bytes);
  }

  Count since(Count earlier) {
    return new Count(messages - earlier.messages, bytes - earlier.bytes);
  }

  Messages.Entry dividedBy(long entries, @Nullable Double roundTrips) {
    return new Messages.Entry(
        (double) messages / (double) entries, (double) bytes / (double) entries, roundTrips);
  }
}
