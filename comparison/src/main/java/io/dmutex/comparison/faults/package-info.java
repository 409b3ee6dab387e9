/** Fault runs: the command behind {@code scripts/faults}, and what it prints. */
@NullMarked
package io.dmutex.comparison.faults;

import org.jspecify.annotations.NullMarked;
