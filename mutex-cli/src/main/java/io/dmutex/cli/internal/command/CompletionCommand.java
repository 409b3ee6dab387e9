package io.dmutex.cli.internal.command;

import io.dmutex.cli.internal.text.Output;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code dmutex completion}. */
@Command(
    name = "completion",
    header = "Print a completion script for bash and zsh.",
    footer = "  source <(dmutex completion)")
final class CompletionCommand extends Subcommand {
  @Override
  public Integer call() {
    CommandLine line = new CommandLine(dmutex());
    line.getSubcommands().values().forEach(command -> showAsFlags(command.getCommandSpec()));
    Output.out().print(AutoComplete.bash("dmutex", line));
    return Exit.OK;
  }

  /** Picocli's script would expect a value after a flag that may be repeated, such as -s. */
  private static void showAsFlags(CommandSpec command) {
    for (OptionSpec option : List.copyOf(command.options())) {
      if (option.type() == boolean[].class) {
        command.remove(option);
        command.addOption(OptionSpec.builder(option.names()).type(boolean.class).build());
      }
    }
  }
}
