/** Locks on ZooKeeper: the {@code zookeeper://} scheme and its builder. */
@NullMarked
package io.dmutex.zookeeper;

import org.jspecify.annotations.NullMarked;
