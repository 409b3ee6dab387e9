/** Times the recovery from faults, and counts what interrupts leave behind. */
@NullMarked
package io.dmutex.comparison.failures;

import org.jspecify.annotations.NullMarked;
