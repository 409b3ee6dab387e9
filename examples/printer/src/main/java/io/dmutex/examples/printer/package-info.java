/** The part to copy: a program that prints under a lock, and a printer that checks its token. */
@NullMarked
package io.dmutex.examples.printer;

import org.jspecify.annotations.NullMarked;
