package io.dmutex.cli.internal.command;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.dmutex.cli.internal.process.Signals;
import io.dmutex.cli.internal.text.Output;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.spi.Backend;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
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
    // Only the backend: this process takes no locks, and a client's check would take a trial lock
    // every second. Closing it waits for its guests.
    try (Backend member = MutexClients.openBackend(uri)) {
      Thread reporter = new Thread(() -> report(member), "dmutex-report");
      reporter.setDaemon(true);
      reporter.start();
      signals.await(Long.MAX_VALUE);
      reporter.interrupt();
    }
    return Exit.OK;
  }

  private static void report(Backend member) {
    String shown = "";
    try {
      while (true) {
        String state = state(member);
        if (!state.equals(shown)) {
          Output.out().println(Output.escape(state));
          shown = state;
        }
        SECONDS.sleep(1);
      }
    } catch (RejectedExecutionException | InterruptedException e) {
      // The member has been closed.
    }
  }

  private static String state(Backend member) throws InterruptedException {
    try {
      return member.admin().check().get().stream()
          .map(finding -> finding.topic() + ": " + finding.detail())
          .collect(joining("; "));
    } catch (ExecutionException e) {
      return "not granting: " + Objects.requireNonNull(e.getCause()).getMessage();
    }
  }
}
