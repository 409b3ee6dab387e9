/** Starting, signalling and stopping the command that runs under a lock. */
@NullMarked
package io.dmutex.cli.internal.process;

import org.jspecify.annotations.NullMarked;
