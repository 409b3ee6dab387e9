package io.dmutex.comparison.messages;

import io.dmutex.comparison.results.Messages;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The running totals at each grant of a busy lock. Safe for several threads. */
final class BusySpell {
  private final List<Count> atGrants = new ArrayList<>();

  synchronized void granted(Count total) {
    atGrants.add(total);
  }

  /** Averages the middle half, since filling and draining the queue are not the steady state. */
  synchronized Messages.Entry perEntry(@Nullable Double roundTrips) {
    int from = atGrants.size() / 4;
    int to = atGrants.size() * 3 / 4;
    return atGrants.get(to).since(atGrants.get(from)).dividedBy(to - from, roundTrips);
  }
}
