package io.dmutex.peer.internal.sim;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.MemberMessages.Propose;
import io.dmutex.peer.internal.view.Opening;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.peer.internal.view.View;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Watches the network for the one event that excuses the loss of a minimum hold: a view opens that
 * shares no process with the last one. There is no disk, so nobody in it can know.
 */
final class GroupMemory {
  private final Map<Long, List<View.MemberId>> membersByView = new HashMap<>();

  /** The order in which views were prepared. A leader that was paused may open its own late. */
  private final Map<Long, Integer> orderByView = new HashMap<>();

  private List<View.MemberId> lastMembers = List.of();
  private int lastOrder = -1;
  private int losses;

  int losses() {
    return losses;
  }

  /** For a group of one, which sends nothing. */
  void lose() {
    losses++;
  }

  void see(Message frame) {
    if (frame instanceof Propose propose) {
      membersByView.put(propose.view().id(), propose.view().members());
    } else if (frame instanceof ReliableLink.Data data) {
      if (data.body() instanceof Opening.Prepare) {
        orderByView.putIfAbsent(data.channel(), orderByView.size());
      } else if (data.body() instanceof Opening.Open) {
        open(data.channel());
      }
    }
  }

  private void open(long view) {
    int order = orderByView.getOrDefault(view, lastOrder);
    if (order > lastOrder) {
      List<View.MemberId> members = membersByView.getOrDefault(view, List.of());
      if (lastOrder >= 0 && Collections.disjoint(members, lastMembers)) {
        lose();
      }
      lastOrder = order;
      lastMembers = members;
    }
  }
}
