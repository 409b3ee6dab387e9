/** Locks that need no server: a central coordinator, Ricart-Agrawala and a token ring. */
@NullMarked
package io.dmutex.peer;

import org.jspecify.annotations.NullMarked;
