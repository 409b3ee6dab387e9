package io.dmutex.cli.internal.command;

import io.dmutex.cli.internal.text.Output;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code dmutex completion}. */
@Command(
    name = "completion",
    header = "Print a completion script for bash and zsh.",
    footer = "  source <(dmutex completion)")
final class CompletionCommand extends Subcommand {
  @Override
  public Integer call() {
    Output.out().print(AutoComplete.bash("dmutex", new CommandLine(dmutex())));
    return Exit.OK;
  }
}
