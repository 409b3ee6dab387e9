package io.dmutex.peer.internal.view;

import io.dmutex.peer.internal.algorithm.Fence;

/**
 * An upper bound on the fencing tokens issued so far, including those that only a dead member saw.
 * The next view's tokens start above it.
 *
 * <p>Every member of a view is told its first token F, and counts on from there by its own
 * monotonic clock. After t microseconds, if the group averages under 500,000 grants a second:
 *
 * <pre>
 * tokens issued  &lt;=  F + t / 2  &lt;=  F + t
 *                    the count      the wall clock, if F was read from it
 * </pre>
 *
 * <p>So a member that survives uses its count, and needs no agreement between wall clocks. If all
 * have restarted and lost the count, the wall clock in microseconds is above it. The configured
 * token floor is added to the wall clock.
 */
final class TokenBound {
  private static final long NANOS_PER_TOKEN = 2_000;

  private final Fence fence;
  private final long configured;
  private final Environment environment;
  private long counted;
  private long countedAt;

  TokenBound(Fence fence, long configured, Environment environment) {
    this.fence = fence;
    this.configured = configured;
    this.environment = environment;
    countedAt = environment.now();
  }

  long read() {
    return Math.max(highestIssued(), environment.wallMicros() + configured);
  }

  /** Returns a bound on the tokens of every view that this member has been in or heard of. */
  long highestIssued() {
    return Math.max(count(), fence.highest());
  }

  /** Begins a view's tokens above a floor that all its members are told. */
  void startAbove(long floor) {
    fence.observe(floor);
    raise(floor);
  }

  void raise(long floor) {
    if (floor > count()) {
      counted = floor;
      countedAt = environment.now();
    }
  }

  private long count() {
    return counted + (environment.now() - countedAt) / NANOS_PER_TOKEN;
  }
}
