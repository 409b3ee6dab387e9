/** A scheduled job that runs on one replica. */
@NullMarked
package io.dmutex.examples.recipes.job;

import org.jspecify.annotations.NullMarked;
