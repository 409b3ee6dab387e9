/** Counts the messages and bytes of one entry, on real sockets and in the simulator. */
@NullMarked
package io.dmutex.comparison.messages;

import org.jspecify.annotations.NullMarked;
