/** Runs a subject in a JVM of its own, which compiles for it alone and can be killed. */
@NullMarked
package io.dmutex.comparison.worker;

import org.jspecify.annotations.NullMarked;
