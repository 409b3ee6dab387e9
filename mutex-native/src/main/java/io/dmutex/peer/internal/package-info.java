/** Joins a member or a guest to the engine and to the network. */
@NullMarked
package io.dmutex.peer.internal;

import org.jspecify.annotations.NullMarked;
