/** Each backend and topology, with the faults that are particular to its servers. */
@NullMarked
package io.dmutex.comparison.faults.deployment;

import org.jspecify.annotations.NullMarked;
