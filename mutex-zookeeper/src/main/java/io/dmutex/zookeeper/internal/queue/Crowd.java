package io.dmutex.zookeeper.internal.queue;

import io.dmutex.spi.Limits;
import io.dmutex.zookeeper.internal.format.NodeName;

/**
 * What {@link Limits} needs to know of nodes that are to hold together: how many they are, and the
 * least of their limits. A crowd that fits still does when some of them have gone.
 */
record Crowd(int size, int leastLimit) {
  static final Crowd EMPTY = new Crowd(0, Limits.SHARED);

  boolean fits() {
    return Limits.admits(leastLimit, size - 1, leastLimit);
  }

  Crowd with(NodeName node) {
    return new Crowd(size + 1, Math.min(leastLimit, node.limit()));
  }

  /** Adds nodes, and stops as soon as they do not fit. */
  Crowd with(Iterable<NodeName> nodes) {
    Crowd crowd = this;
    for (NodeName node : nodes) {
      if (!crowd.fits()) {
        break;
      }
      crowd = crowd.with(node);
    }
    return crowd;
  }
}
