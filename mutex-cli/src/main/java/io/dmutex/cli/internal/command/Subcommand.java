package io.dmutex.cli.internal.command;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** A subcommand, whose result is the exit status. */
@Command(sortOptions = false, footerHeading = "%nExamples:%n")
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private @Nullable Dmutex dmutex;

  final Dmutex dmutex() {
    return Objects.requireNonNull(dmutex);
  }

  final Connection connect() {
    return new Connection(dmutex().uri());
  }
}
