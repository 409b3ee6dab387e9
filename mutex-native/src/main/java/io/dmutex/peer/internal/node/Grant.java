package io.dmutex.peer.internal.node;

import io.dmutex.spi.LockRequest;

/**
 * A request that was granted.
 *
 * @param sinceMicros when, by its member's wall clock; only for display
 */
public record Grant(LockRequest request, long token, long sinceMicros) {}
