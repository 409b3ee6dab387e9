/** Locks for processes that share no memory. Start at {@link io.dmutex.MutexClient}. */
@NullMarked
package io.dmutex;

import org.jspecify.annotations.NullMarked;
