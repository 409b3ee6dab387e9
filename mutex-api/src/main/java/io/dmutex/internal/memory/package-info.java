/** The {@code memory://} backend. */
@NullMarked
package io.dmutex.internal.memory;

import org.jspecify.annotations.NullMarked;
