package io.dmutex.redis.internal.script;

import java.util.List;

/**
 * One lock's keys, in the order that the script expects: lock, queue, deadlines, counter.
 *
 * @param slot their hash slot in a cluster, and otherwise 0
 */
public record Keys(List<byte[]> all, int slot) {}
