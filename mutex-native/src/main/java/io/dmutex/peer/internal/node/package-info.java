/** Members and guests as deterministic state machines, driven by the network or the simulator. */
@NullMarked
package io.dmutex.peer.internal.node;

import org.jspecify.annotations.NullMarked;
