/** Separate JVMs that a test can talk to, kill and freeze. */
@NullMarked
package io.dmutex.testkit.process;

import org.jspecify.annotations.NullMarked;
