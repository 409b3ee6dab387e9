/** What is stored in ZooKeeper: paths, node names, node data and the marker. */
@NullMarked
package io.dmutex.zookeeper.internal.format;

import org.jspecify.annotations.NullMarked;
