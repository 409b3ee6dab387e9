/** The lock protocol. All state here is confined to the session's scheduler. */
@NullMarked
package io.dmutex.zookeeper.internal.queue;

import org.jspecify.annotations.NullMarked;
