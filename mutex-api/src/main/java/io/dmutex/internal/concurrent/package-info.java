/** The clock, the scheduler and the threads that the engine and the backends run on. */
@NullMarked
package io.dmutex.internal.concurrent;

import org.jspecify.annotations.NullMarked;
