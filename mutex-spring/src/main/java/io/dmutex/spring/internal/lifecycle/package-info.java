/** Starts the leaders with their context, and ends them and the lock clients when it closes. */
@NullMarked
package io.dmutex.spring.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
