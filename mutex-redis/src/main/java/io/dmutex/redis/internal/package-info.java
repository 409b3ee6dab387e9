/** Puts the Redis backend together. Nothing here or below is for users. */
@NullMarked
package io.dmutex.redis.internal;

import org.jspecify.annotations.NullMarked;
