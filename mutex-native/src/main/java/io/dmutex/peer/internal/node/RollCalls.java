package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.Links;
import java.util.ArrayList;
import java.util.List;

/**
 * A round trip to every member of a view. Links keep order, so afterwards all that was sent to or
 * from this member before the call has arrived.
 */
public final class RollCalls {
  /** Asks for a {@link Present}. */
  public record Call() implements Message {}

  /** Answers a {@link Call}. */
  public record Present() implements Message {}

  private final Links links;
  private List<Runnable> afterThisRound = List.of();
  private List<Runnable> afterNextRound = new ArrayList<>();
  private int absent;

  RollCalls(Links links) {
    this.links = links;
  }

  void then(Runnable action) {
    afterNextRound.add(action);
    callIfDue();
  }

  /** Tells whether the message belonged to a roll call. */
  boolean receive(int rank, Message message) {
    if (message instanceof Call) {
      links.send(rank, new Present());
    } else if (!(message instanceof Present)) {
      return false;
    } else if (--absent == 0) {
      List<Runnable> due = afterThisRound;
      afterThisRound = List.of();
      due.forEach(Runnable::run);
      callIfDue();
    }
    return true;
  }

  private void callIfDue() {
    if (absent == 0 && !afterNextRound.isEmpty()) {
      afterThisRound = afterNextRound;
      afterNextRound = new ArrayList<>();
      absent = links.size();
      links.sendToAll(new Call());
    }
  }
}
