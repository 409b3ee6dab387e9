package io.dmutex.cli.internal.command;

import io.dmutex.cli.internal.text.Output;
import io.dmutex.cli.internal.text.Table;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;

/** {@code dmutex check}. */
@Command(
    name = "check",
    header = "Say whether the backend is reachable and fit for locks.",
    description = "Exits with 69 if it is not. Warnings do not change the status.",
    footer = "  dmutex check --uri zookeeper://zk1,zk2,zk3")
final class CheckCommand extends Subcommand {
  @Override
  public Integer call() {
    List<Finding> findings;
    try (Connection connection = connect()) {
      findings = MutexClients.check(connection.client);
    }
    Table table = new Table();
    table.add("ok", "connection", "the backend answers");
    for (Finding finding : findings) {
      table.add(
          finding.verdict().name().toLowerCase(Locale.ROOT), finding.topic(), finding.detail());
    }
    Output.out().print(table);
    Output.out().flush();
    for (Finding finding : findings) {
      if (finding.verdict() == Finding.Verdict.FAILURE) {
        throw new Exit(
            Exit.UNAVAILABLE, "Not fit for locks: " + finding.topic() + ": " + finding.detail());
      }
    }
    return Exit.OK;
  }
}
