/** What faults act on: the worker processes, their links and the store that they update. */
@NullMarked
package io.dmutex.comparison.faults.stage;

import org.jspecify.annotations.NullMarked;
