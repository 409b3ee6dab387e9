/** Reads and checks annotated methods at start-up. */
@NullMarked
package io.dmutex.spring.internal.method;

import org.jspecify.annotations.NullMarked;
