package io.dmutex.comparison.results;

import io.dmutex.comparison.subject.Subject;
import org.jspecify.annotations.Nullable;

/**
 * The traffic of one subject at one size.
 *
 * @param members the size of the group, or the number of a server's clients
 * @param idle when one of them, not a leader, wants a lock that nobody else does
 * @param loaded when all of them want it all the time
 * @param upkeepPerSecond what a whole group sends while nobody wants a lock; absent for a server
 */
public record Messages(
    Subject subject,
    int members,
    boolean simulated,
    Entry idle,
    Entry loaded,
    @Nullable Double upkeepPerSecond) {
  /**
   * The cost of one acquire and its release.
   *
   * @param messages between members, the algorithm's messages; to a server, the clients' writes
   * @param bytes in both directions, without TCP's own
   * @param roundTrips in a simulation, the time to a free lock or, if loaded, of a hand-over
   */
  public record Entry(double messages, double bytes, @Nullable Double roundTrips) {}
}
