/** Measures the backends against each other and against rival libraries. */
@NullMarked
package io.dmutex.comparison;

import org.jspecify.annotations.NullMarked;
