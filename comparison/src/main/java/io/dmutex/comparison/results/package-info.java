/** What a run found. These records are the stored format of {@code results.json}. */
@NullMarked
package io.dmutex.comparison.results;

import org.jspecify.annotations.NullMarked;
