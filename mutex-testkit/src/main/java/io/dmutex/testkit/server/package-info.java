/** Real Redis and ZooKeeper servers for tests, from containers or from this machine. */
@NullMarked
package io.dmutex.testkit.server;

import org.jspecify.annotations.NullMarked;
