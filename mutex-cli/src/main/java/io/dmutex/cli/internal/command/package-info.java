/** One class for each subcommand, and what they share. */
@NullMarked
package io.dmutex.cli.internal.command;

import org.jspecify.annotations.NullMarked;
