package io.dmutex.peer.internal.view;

/**
 * The configured list, as far as the protocol cares.
 *
 * @param size how many members are listed, running or not
 * @param self this member's slot, counted from 0
 */
public record Roster(int size, int self) {
  /** The longest list. */
  public static final int MAX_SIZE = 64;

  /** Returns how many members it takes for any two such sets to share one. */
  public int majority() {
    return size / 2 + 1;
  }
}
