/** Ends the lock clients when their context closes. */
@NullMarked
package io.dmutex.spring.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
