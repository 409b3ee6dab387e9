/** Finds the calls that a bean makes to its own annotated methods, which no proxy sees. */
@NullMarked
package io.dmutex.spring.internal.selfcall;

import org.jspecify.annotations.NullMarked;
