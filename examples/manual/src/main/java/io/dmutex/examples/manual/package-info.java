/** The manual's examples, so that the build compiles and runs them. */
@NullMarked
package io.dmutex.examples.manual;

import org.jspecify.annotations.NullMarked;
