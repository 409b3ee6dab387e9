/** Real Redis, ZooKeeper and PostgreSQL servers for tests, in containers or as local processes. */
@NullMarked
package io.dmutex.testkit.server;

import org.jspecify.annotations.NullMarked;
