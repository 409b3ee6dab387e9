/** Redlock: one lock on a majority of independent servers, each a store of the lease driver. */
@NullMarked
package io.dmutex.redis.internal.redlock;

import org.jspecify.annotations.NullMarked;
