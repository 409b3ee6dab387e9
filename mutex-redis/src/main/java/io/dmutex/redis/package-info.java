/** Locks on Redis: one server, Sentinel, Cluster or Redlock, through Lettuce or Jedis. */
@NullMarked
package io.dmutex.redis;

import org.jspecify.annotations.NullMarked;
