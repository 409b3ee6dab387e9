package io.dmutex.comparison.results;

import io.dmutex.comparison.plan.Network;

/**
 * The median time of a one-byte echo on a network.
 *
 * @param addedMillis how much of it the proxy added
 */
public record RoundTrip(Network network, double millis, double addedMillis) {}
