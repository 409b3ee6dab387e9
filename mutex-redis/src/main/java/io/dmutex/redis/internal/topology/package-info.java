/** Finds out which server is the primary for a key. */
@NullMarked
package io.dmutex.redis.internal.topology;

import org.jspecify.annotations.NullMarked;
