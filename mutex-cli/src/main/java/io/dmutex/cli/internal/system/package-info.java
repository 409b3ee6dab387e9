/** What Java cannot do with processes and descriptors, through the C library. */
@NullMarked
package io.dmutex.cli.internal.system;

import org.jspecify.annotations.NullMarked;
