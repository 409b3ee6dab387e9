/** The {@code dmutex} command. Its flags and exit statuses are its interface, not these classes. */
@NullMarked
package io.dmutex.cli;

import org.jspecify.annotations.NullMarked;
