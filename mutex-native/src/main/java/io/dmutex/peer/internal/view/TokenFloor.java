package io.dmutex.peer.internal.view;

import io.dmutex.peer.internal.algorithm.Fence;

/**
 * Where the next view's fencing tokens must start, although a member that is gone may have issued
 * tokens that nobody else saw.
 *
 * <p>Each member of a view knows the view's first token, and counts on from it faster than a group
 * can grant. That needs no agreement between wall clocks. The count is slower than the wall clock
 * in microseconds, so that clock is a safe floor when every member has forgotten the count.
 */
final class TokenFloor {
  private static final long NANOS_PER_TOKEN = 2_000;

  private final Fence fence;
  private final Environment environment;
  private long counted;
  private long countedAt;

  TokenFloor(Fence fence, Environment environment) {
    this.fence = fence;
    this.environment = environment;
    countedAt = environment.now();
  }

  long read() {
    return Math.max(Math.max(count(), fence.highest()), environment.wallMicros());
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
