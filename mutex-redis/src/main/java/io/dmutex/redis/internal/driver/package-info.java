/** The little that the locks need of a Redis client library. */
@NullMarked
package io.dmutex.redis.internal.driver;

import org.jspecify.annotations.NullMarked;
