package io.dmutex.cli.internal.command;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.cli.internal.process.Signals;
import io.dmutex.cli.internal.text.Output;
import io.dmutex.spi.Backends;
import io.dmutex.spi.MutexUri;
import java.util.Set;
import picocli.CommandLine.Command;

/** {@code dmutex serve}. */
@Command(
    name = "serve",
    header = "Run a member of a native group, which takes locks for guests.",
    description =
        "The URI lists the group's members, and names this one with self=. Guests use the same URI"
            + " without self=. Prints a line whenever the group changes. A signal makes it leave"
            + " the group cleanly and exit with 0.",
    footer = {
      "  dmutex serve --uri 'central://locks:7001?self=locks:7001&secret-file=/etc/key'",
      "  dmutex run --uri 'central://locks:7001?secret-file=/etc/key' job -- ./job.sh"
    })
final class ServeCommand extends Subcommand {
  private static final Set<String> NATIVE = Set.of("central", "ricart-agrawala", "token-ring");

  @Override
  public Integer call() throws InterruptedException {
    String uri = dmutex().uri();
    MutexUri parsed = MutexUri.parse(uri);
    if (!NATIVE.contains(parsed.scheme()) || parsed.option("self").isEmpty()) {
      throw new Exit(
          Exit.USAGE,
          "serve needs a central://, ricart-agrawala:// or token-ring:// URI with self=, as in"
              + " central://host:7001?self=host:7001");
    }
    Signals signals = Signals.catchAll();
    // Not a Connection: a member must wait for its guests before it leaves.
    try (MutexClient member = MutexClient.connect(uri)) {
      Thread reporter = new Thread(() -> report(member), "dmutex-report");
      reporter.setDaemon(true);
      reporter.start();
      signals.await(Long.MAX_VALUE);
    }
    return Exit.OK;
  }

  private static void report(MutexClient member) {
    String shown = "";
    try {
      while (true) {
        String state = state(member);
        if (!state.equals(shown)) {
          Output.OUT.println(Output.escape(state));
          shown = state;
        }
        SECONDS.sleep(1);
      }
    } catch (IllegalStateException | InterruptedException e) {
      // The member has been closed.
    }
  }

  private static String state(MutexClient member) {
    try {
      return Backends.check(member).stream()
          .map(finding -> finding.topic() + ": " + finding.detail())
          .collect(joining("; "));
    } catch (MutexUnavailableException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
