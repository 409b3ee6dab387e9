package io.dmutex.cli.internal.command;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dmutex break}. */
@Command(
    name = "break",
    header = "Free a stuck lock, and let the next waiter go ahead.",
    description =
        "Frees only the holds that you name, with their minimum holds, and exits with 1 if one no longer has the lock. The"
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
      split = ",",
      paramLabel = "ID",
      description = "The hold's id, as status shows it. Repeat it for several holders.")
  private List<String> holdIds = new ArrayList<>();

  @Override
  public Integer call() {
    try (Connection connection = connect()) {
      MutexAdmin admin = connection.client.admin();
      List<String> wanted = holdIds.stream().distinct().toList();
      List<String> missed = wanted.stream().filter(id -> !admin.breakHold(name, id)).toList();
      if (missed.isEmpty()) {
        return Exit.OK;
      }
      String outcome =
          missed.equals(wanted)
              ? "Nothing was broken"
              : "All but " + String.join(", ", missed) + " were broken";
      throw new Exit(
          Exit.NO_SUCH_HOLD, outcome + ": lock \"" + name + "\" " + state(admin.holders(name)));
    }
  }

  private static String state(List<MutexInfo> holders) {
    if (holders.isEmpty()) {
      return "is free";
    }
    MutexInfo first = holders.get(0);
    if (first.isForeign()) {
      return "is held by other software";
    }
    return holders.size() > 1
        ? "has %d other holds, which status lists".formatted(holders.size())
        : "has another hold, %s (%s, pid %d)".formatted(first.holdId(), first.host(), first.pid());
  }
}
