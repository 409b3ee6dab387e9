package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.ViewLinks;
import java.util.ArrayList;
import java.util.List;

/**
 * Waits until the messages that are under way to or from this member have arrived. It sends {@link
 * Flush} to every member of the view; links keep order, so each answer comes after whatever that
 * member had sent before. One round runs at a time. An action that is added during a round waits
 * for the next, since some members may have answered already.
 */
public final class FlushBarrier {
  /** Asks for a {@link Flushed}. */
  public record Flush() implements Message {}

  /** Answers a {@link Flush}. */
  public record Flushed() implements Message {}

  private final ViewLinks links;
  private List<Runnable> afterThisRound = List.of();
  private List<Runnable> afterNextRound = new ArrayList<>();
  private int awaited;

  FlushBarrier(ViewLinks links) {
    this.links = links;
  }

  void then(Runnable action) {
    afterNextRound.add(action);
    startIfDue();
  }

  /** Tells whether the message belonged to a flush. */
  boolean receive(int rank, Message message) {
    if (message instanceof Flush) {
      links.send(rank, new Flushed());
    } else if (!(message instanceof Flushed)) {
      return false;
    } else if (--awaited == 0) {
      List<Runnable> due = afterThisRound;
      afterThisRound = List.of();
      due.forEach(Runnable::run);
      startIfDue();
    }
    return true;
  }

  private void startIfDue() {
    if (awaited == 0 && !afterNextRound.isEmpty()) {
      afterThisRound = afterNextRound;
      afterNextRound = new ArrayList<>();
      awaited = links.size();
      links.sendToAll(new Flush());
    }
  }
}
