/** What a run records, on one clock, and how that is stored. */
@NullMarked
package io.dmutex.comparison.faults.history;

import org.jspecify.annotations.NullMarked;
