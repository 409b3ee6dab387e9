/** Locks without a server, whose failures a test scripts. */
@NullMarked
package io.dmutex.testkit.fake;

import org.jspecify.annotations.NullMarked;
