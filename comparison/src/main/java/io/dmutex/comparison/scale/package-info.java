/** Strains one client with many holds, waiters and names. */
@NullMarked
package io.dmutex.comparison.scale;

import org.jspecify.annotations.NullMarked;
