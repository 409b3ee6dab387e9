package io.dmutex.peer.internal.view;

import io.dmutex.peer.internal.algorithm.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A member's links to everyone in one view, itself included, by rank. */
public final class ViewLinks {
  static final int OUTSIDE = -1;

  private final View view;
  private final int self;
  private final int[] rankBySlot;
  private final List<ReliableLink> links = new ArrayList<>();
  private final Queue<Message> toSelf = new ArrayDeque<>();

  ViewLinks(View view, Roster roster, Environment environment) {
    this.view = view;
    rankBySlot = new int[roster.size()];
    Arrays.fill(rankBySlot, OUTSIDE);
    for (View.MemberId member : view.members()) {
      rankBySlot[member.slot()] = links.size();
      links.add(new ReliableLink(view.id(), frame -> environment.send(member.slot(), frame)));
    }
    self = rankBySlot[roster.self()];
  }

  /** Returns the view. */
  public View view() {
    return view;
  }

  /** Returns this member's rank. */
  public int self() {
    return self;
  }

  /** Returns how many members the view has. */
  public int size() {
    return links.size();
  }

  /** Sends reliably and in order, for as long as both stay in the view. */
  public void send(int rank, Message message) {
    if (rank == self) {
      toSelf.add(message);
    } else {
      links.get(rank).send(message);
    }
  }

  /** Sends to every member, this one too. */
  public void sendToAll(Message message) {
    for (int rank = 0; rank < size(); rank++) {
      send(rank, message);
    }
  }

  /** Sends to every member but this one. */
  public void sendToOthers(Message message) {
    for (int rank = 0; rank < size(); rank++) {
      if (rank != self) {
        send(rank, message);
      }
    }
  }

  int rankOf(int slot) {
    return rankBySlot[slot];
  }

  ReliableLink link(int rank) {
    return links.get(rank);
  }

  @Nullable Message nextToSelf() {
    return toSelf.poll();
  }
}
