package io.dmutex.peer.internal.algorithm;

import io.dmutex.spi.Limits;

/**
 * One request for one lock, as an algorithm sees it: first waiting, and then perhaps holding.
 * Messages name it by its id, which is shorter than a hold's.
 *
 * @param id positive, and never used twice by this member
 * @param name the lock
 * @param waits whether to queue behind others, or to be told "busy"
 * @param limit how many may hold the lock at once, this one included; see {@link Limits}
 */
public record Claim(long id, String name, boolean waits, int limit) {
  boolean isExclusive() {
    return limit == Limits.EXCLUSIVE;
  }
}
