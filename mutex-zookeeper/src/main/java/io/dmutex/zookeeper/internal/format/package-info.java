/** What is stored in ZooKeeper: paths, node names and node data. */
@NullMarked
package io.dmutex.zookeeper.internal.format;

import org.jspecify.annotations.NullMarked;
