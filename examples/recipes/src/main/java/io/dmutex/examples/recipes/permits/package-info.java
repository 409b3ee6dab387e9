/** A limit on concurrent calls, across all replicas. */
@NullMarked
package io.dmutex.examples.recipes.permits;

import org.jspecify.annotations.NullMarked;
