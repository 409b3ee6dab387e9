package io.dmutex.peer.internal.view;

import java.util.List;

/**
 * A set of processes that run an algorithm together.
 *
 * @param epoch a process moves only to higher epochs, so it never returns to a view
 * @param id what messages name it by; a leader that restarts may repeat an epoch, but not an id
 * @param members the members, leader first; a member's index here is its <em>rank</em>
 */
public record View(long epoch, long id, List<MemberId> members) {
  /**
   * One run of one member's process.
   *
   * @param slot the member's place in the configured list
   * @param incarnation random, and new with every start
   */
  public record MemberId(int slot, long incarnation) {}

  /** Copies the list. */
  public View {
    members = List.copyOf(members);
  }

  /** Returns the member that proposed the view. */
  public MemberId leader() {
    return members.get(0);
  }
}
