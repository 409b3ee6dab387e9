/** Real members and guests on simulated clocks and links. A seed decides everything. */
@NullMarked
package io.dmutex.peer.internal.sim;

import org.jspecify.annotations.NullMarked;
