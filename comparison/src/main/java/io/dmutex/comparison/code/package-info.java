/** Counts lines of code. */
@NullMarked
package io.dmutex.comparison.code;

import org.jspecify.annotations.NullMarked;
