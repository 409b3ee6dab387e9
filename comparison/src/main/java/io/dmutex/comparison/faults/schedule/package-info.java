/** The faults, and the seeded order in which they strike. */
@NullMarked
package io.dmutex.comparison.faults.schedule;

import org.jspecify.annotations.NullMarked;
