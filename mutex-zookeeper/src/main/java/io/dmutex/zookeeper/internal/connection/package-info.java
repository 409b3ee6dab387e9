/** Where the ZooKeeper handle comes from: a Curator client of our own, or a borrowed one. */
@NullMarked
package io.dmutex.zookeeper.internal.connection;

import org.jspecify.annotations.NullMarked;
