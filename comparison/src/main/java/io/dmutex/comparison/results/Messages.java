package io.dmutex.comparison.results;

import io.dmutex.comparison.subject.Subject;
import org.jspecify.annotations.Nullable;

/**
 * The traffic of one entry: an acquire and its release.
 *
 * @param members the size of the group, or the number of a server's clients
 * @param loaded whether all of them wanted the lock all the time, or just one now and then
 * @param messages between members, every message; to a server, the clients' writes
 * @param bytes in both directions, without TCP's own
 * @param upkeepPerSecond a group's heartbeats and receipts, which are not among the messages
 * @param waitRoundTrips in a simulation, the time to a free lock or, if loaded, of a hand-over
 */
public record Messages(
    Subject subject,
    int members,
    boolean loaded,
    boolean simulated,
    double messages,
    double bytes,
    @Nullable Double upkeepPerSecond,
    @Nullable Double waitRoundTrips) {}
