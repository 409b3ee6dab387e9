/** Carries operations to the right server, in batches, over connections that come and go. */
@NullMarked
package io.dmutex.redis.internal.transport;

import org.jspecify.annotations.NullMarked;
