/** The client's side of the protocols: the queue with hand-over, and Redlock. */
@NullMarked
package io.dmutex.redis.internal.lock;

import org.jspecify.annotations.NullMarked;
