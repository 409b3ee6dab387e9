package io.dmutex.cli.internal.command;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.cli.internal.process.Signal;
import io.dmutex.cli.internal.process.Signals;
import io.dmutex.cli.internal.text.Output;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dmutex status}. */
@Command(
    name = "status",
    header = "Show who holds locks, and how many wait.",
    description = "Each hold has a row, or an object in JSON.",
    footer = {
      "  dmutex status",
      "  dmutex status --prefix jobs/ --watch",
      "  dmutex status deploy --json | jq -r '.[0].holdId'"
    })
final class StatusCommand extends Subcommand {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(arity = "0..1", paramLabel = "NAME", description = "One lock. Default: all.")
  private @Nullable String name;

  @Option(names = "--prefix", paramLabel = "TEXT", description = "Only names that start so.")
  private @Nullable String prefix;

  @Option(names = "--limit", paramLabel = "N", description = "Show at most N locks. Default: 1000.")
  private int limit = 1000;

  @Option(names = "--json", description = "Print a JSON array, on one line.")
  private boolean json;

  @Option(names = "--watch", description = "Look every second, and print what changes.")
  private boolean watch;

  private boolean toldOfLimit;

  @Override
  public Integer call() throws InterruptedException {
    if (name != null && prefix != null) {
      throw new Exit(Exit.USAGE, "Give a name or --prefix, not both");
    }
    if (limit < 1 || limit == Integer.MAX_VALUE) {
      throw new Exit(Exit.USAGE, "--limit must be from 1 to " + (Integer.MAX_VALUE - 1));
    }
    try (Connection connection = connect()) {
      MutexAdmin admin = connection.client.admin();
      if (watch) {
        return watch(admin);
      }
      Output.out().print(render(look(admin)));
      return Exit.OK;
    }
  }

  private int watch(MutexAdmin admin) throws InterruptedException {
    Signals signals = Signals.catchAll();
    boolean redraw = !json && Ansi.AUTO.enabled();
    String shown = null;
    boolean answering = true;
    // An error on standard output means that its reader has gone.
    while (!Output.out().checkError()) {
      try {
        List<MutexInfo> locks = look(admin);
        String state = LockReport.json(locks, Instant.EPOCH); // Growing older is no change.
        if (redraw || !answering || !state.equals(shown)) {
          String gap = json || shown == null ? "" : "\n";
          Output.out().print((redraw ? CLEAR_SCREEN : gap) + render(locks));
          Output.out().flush();
        }
        shown = state;
        answering = true;
      } catch (MutexUnavailableException e) {
        if (shown == null) {
          throw e;
        } else if (answering) {
          Output.error(String.valueOf(e.getMessage()));
        }
        answering = false;
      }
      Optional<Signal> signal = signals.await(SECONDS.toNanos(1));
      if (signal.isPresent()) {
        return signal.get().exitStatus();
      }
    }
    return Exit.OK;
  }

  private List<MutexInfo> look(MutexAdmin admin) {
    if (name != null) {
      return admin.holders(name);
    }
    List<MutexInfo> locks = admin.list(Objects.requireNonNullElse(prefix, ""), limit + 1);
    if (locks.size() > limit && !toldOfLimit) {
      toldOfLimit = true;
      Output.error("More than " + limit + " locks are held; use --prefix or raise --limit");
    }
    return locks.stream()
        .limit(limit)
        .flatMap(lock -> lock.holders() > 1 ? admin.holders(lock.name()).stream() : Stream.of(lock))
        .toList();
  }

  private String render(List<MutexInfo> locks) {
    return json ? LockReport.json(locks, Instant.now()) : LockReport.table(locks, Instant.now());
  }
}
