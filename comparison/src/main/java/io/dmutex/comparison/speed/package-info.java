/** Measures grants a second, waits, hand-overs and fairness. */
@NullMarked
package io.dmutex.comparison.speed;

import org.jspecify.annotations.NullMarked;
