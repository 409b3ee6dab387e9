/** Plays a schedule on a target: at random, on a broken lock, or to show the known limit. */
@NullMarked
package io.dmutex.comparison.faults.run;

import org.jspecify.annotations.NullMarked;
