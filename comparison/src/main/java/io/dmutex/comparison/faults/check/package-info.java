/** Reads a history for broken promises. It knows nothing of any backend. */
@NullMarked
package io.dmutex.comparison.faults.check;

import org.jspecify.annotations.NullMarked;
