package io.dmutex.cli.internal.command;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.MutexWaiter;
import io.dmutex.cli.internal.process.Signal;
import io.dmutex.cli.internal.process.Signals;
import io.dmutex.cli.internal.text.Output;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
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
    header = "Show who holds locks, and who waits.",
    description = "Each hold has a row, or an object in JSON. A NAME also lists its waiters.",
    footer = {
      "  dmutex status",
      "  dmutex status --most-wanted --limit 10",
      "  dmutex status --prefix jobs/ --watch",
      "  dmutex status deploy --json | jq -r '.[0].holdId'"
    })
final class StatusCommand extends Subcommand {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  /** A listing is in no order of demand, so the most wanted are picked from this many. */
  private static final int MAX_COMPARED = 100_000;

  private static final int MAX_WAITERS = 100;

  private record Snapshot(List<MutexInfo> holds, List<MutexWaiter> queue) {}

  @Parameters(arity = "0..1", paramLabel = "NAME", description = "One lock. Default: all.")
  private @Nullable String name;

  @Option(names = "--prefix", paramLabel = "TEXT", description = "Only names that start so.")
  private @Nullable String prefix;

  @Option(names = "--limit", paramLabel = "N", description = "Show at most N locks. Default: 1000.")
  private int limit = 1000;

  @Option(names = "--most-wanted", description = "Put the locks with the most waiters first.")
  private boolean mostWanted;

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
        Snapshot locks = look(admin);
        // Growing older is no change.
        String state = LockReport.json(locks.holds(), locks.queue(), Instant.EPOCH);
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

  private Snapshot look(MutexAdmin admin) {
    return name == null
        ? new Snapshot(list(admin), List.of())
        : new Snapshot(admin.holders(name), admin.waiters(name, MAX_WAITERS));
  }

  private List<MutexInfo> list(MutexAdmin admin) {
    int wanted = mostWanted ? Math.max(limit + 1, MAX_COMPARED) : limit + 1;
    List<MutexInfo> locks =
        new ArrayList<>(admin.list(Objects.requireNonNullElse(prefix, ""), wanted));
    if (mostWanted) {
      locks.sort(Comparator.comparingInt(MutexInfo::waiters).reversed());
    }
    if (locks.size() > limit && !toldOfLimit) {
      toldOfLimit = true;
      Output.error("More than " + limit + " locks are held; use --prefix or raise --limit");
    }
    return locks.stream()
        .limit(limit)
        .flatMap(lock -> lock.holders() > 1 ? admin.holders(lock.name()).stream() : Stream.of(lock))
        .toList();
  }

  private String render(Snapshot seen) {
    Instant now = Instant.now();
    if (json) {
      return LockReport.json(seen.holds(), seen.queue(), now);
    }
    return name == null
        ? LockReport.table(seen.holds(), now)
        : LockReport.ofOneLock(name, seen.holds(), seen.queue(), now);
  }
}
