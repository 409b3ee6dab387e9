/** What a run is asked to measure, and how it says where it is. */
@NullMarked
package io.dmutex.comparison.plan;

import org.jspecify.annotations.NullMarked;
