package io.dmutex.peer.internal.algorithm;

/**
 * One wish of this member's to enter one critical section.
 *
 * @param id positive, and never used twice by this member
 * @param name the lock
 * @param waits whether to queue behind others, or to be told "busy"
 */
public record Claim(long id, String name, boolean waits) {}
