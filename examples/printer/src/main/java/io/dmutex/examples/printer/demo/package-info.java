/** Stages three such programs, with a crash and a pause, and reads the spool back. */
@NullMarked
package io.dmutex.examples.printer.demo;

import org.jspecify.annotations.NullMarked;
