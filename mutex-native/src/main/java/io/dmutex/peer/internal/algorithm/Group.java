package io.dmutex.peer.internal.algorithm;

/** The world as an {@link Algorithm} sees it: members numbered from 0, none of which fails. */
public interface Group {
  /** The member that coordinates, or at which idle tokens rest. */
  int LEADER = 0;

  /** Returns this member's number. */
  int self();

  /** Returns how many members there are. */
  int size();

  /** Sends reliably and in order. A message to oneself arrives later too, and costs nothing. */
  void send(int to, Message message);

  /** Sends to every member but this one. */
  void sendToOthers(Message message);

  /** Runs the action once everything that any member had sent here before this call has arrived. */
  void afterFlush(Runnable action);

  /** Returns this member's count of fencing tokens, which outlives the group. */
  Fence fence();

  /** Lets a claim enter. It is ignored if the claim has ended. */
  void grant(long claim, long token);

  /** Turns down a claim that does not wait. It is ignored if the claim has ended. */
  void busy(long claim);
}
