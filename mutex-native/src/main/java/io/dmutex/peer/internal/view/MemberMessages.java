package io.dmutex.peer.internal.view;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;
import java.util.BitSet;
import java.util.List;

/** What members tell each other outside any view. Each may be lost. */
public final class MemberMessages {
  /** In place of a view's id. */
  public static final long NO_VIEW = 0;

  /** In place of a leader's slot. */
  public static final int NO_LEADER = -1;

  /**
   * Where a member stands.
   *
   * @param epoch the highest that it has installed
   * @param view the id of the view that it is in
   * @param leader the slot that it takes proposals from, to the exclusion of others
   * @param contacts the slots that answer its heartbeats; never changed once sent
   */
  public record Status(long epoch, long view, int leader, BitSet contacts) {}

  /** Sent to the whole list, all the time. */
  public record Heartbeat(long incarnation, long sentAt, Status status) implements Message {}

  /** Answers a heartbeat. If both are in the same view it names that, and is a promise. */
  public record Ack(long sentAt, long view) implements Message {}

  /** From a leader: install this view. */
  public record Propose(View view) implements Message {}

  /** This process holds nothing and never will again, so nobody need wait for it. */
  public record Goodbye(long incarnation, long highestToken) implements Message {}

  /** These foreign members are active: poll them. */
  public record Referral(List<Address> foreignMembers) implements Message {}

  private MemberMessages() {}
}
