package io.dmutex.cli.internal.command;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dmutex break}. */
@Command(
    name = "break",
    header = "Free a stuck lock, and let the next waiter go ahead.",
    description =
        "Frees only the hold that you name, and exits with 1 if it no longer has the lock. The"
            + " next waiter goes ahead once the holder has been told, or else when its lease has run"
            + " out.",
    footer = {
      "  dmutex status deploy",
      "  dmutex break deploy --hold 3f2b8c1e-7a54-4d09-9c1b-5e6f0a2d4b87"
    })
final class BreakCommand extends Subcommand {
  @Parameters(paramLabel = "NAME", description = "The lock.")
  private String name = "";

  @Option(
      names = "--hold",
      required = true,
      paramLabel = "ID",
      description = "The hold's id, as status shows it.")
  private String holdId = "";

  @Override
  public Integer call() {
    try (Connection connection = connect()) {
      MutexAdmin admin = connection.client.admin();
      if (admin.breakHold(name, holdId)) {
        return Exit.OK;
      }
      String state = admin.inspect(name).map(BreakCommand::heldBy).orElse("is free");
      throw new Exit(Exit.NO_SUCH_HOLD, "Nothing was broken: lock \"" + name + "\" " + state);
    }
  }

  private static String heldBy(MutexInfo info) {
    return info.isForeign()
        ? "is held by other software"
        : "has another hold, %s (%s, pid %d)".formatted(info.holdId(), info.host(), info.pid());
  }
}
