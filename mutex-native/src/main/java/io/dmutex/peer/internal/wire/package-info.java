/** The bytes of every message. */
@NullMarked
package io.dmutex.peer.internal.wire;

import org.jspecify.annotations.NullMarked;
