package io.dmutex.cli.internal.command;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.cli.internal.process.Signals;
import io.dmutex.cli.internal.process.Supervisor;
import io.dmutex.cli.internal.process.Watchdog;
import io.dmutex.cli.internal.system.Launcher;
import io.dmutex.cli.internal.text.Word;
import io.dmutex.internal.text.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code dmutex run}. */
@Command(
    name = "run",
    header = "Run a command while holding a lock.",
    customSynopsis = {
      "dmutex run [OPTIONS] NAME COMMAND [ARGUMENT...]",
      "       dmutex run [OPTIONS] NAME -c SHELL-COMMAND"
    },
    description = {
      "Waits for the lock, for ever by default, and keeps it until the command and its background"
          + " jobs have ended. The command gets DMUTEX_NAME, DMUTEX_TOKEN and DMUTEX_HOLD. If the"
          + " lock is about to be lost, or dmutex dies or is paused, the command and all that it"
          + " started get TERM and then KILL.",
      "A DURATION is written as 500ms, 10s, 1.5m or 2h."
    },
    exitCodeListHeading = "%nExit status: the command's own, 128 plus its signal, or%n",
    exitCodeList = {
      " 64:Bad usage",
      " 69:The backend is unavailable",
      " 75:The lock is busy (see -E)",
      " 76:The lock was lost",
      "126:The command cannot be executed",
      "127:The command was not found"
    },
    footer = {
      "  dmutex run deploy ./deploy.sh production",
      "  dmutex run -w 30 migrate -c './migrate --token \"$DMUTEX_TOKEN\"'",
      "  dmutex run -s index ./search.sh",
      "  dmutex run --permits 3 builds make",
      "  dmutex run -n -E 0 --at-least 1m report ./report.sh"
    })
final class RunCommand extends Subcommand {
  private static final Duration FOR_EVER = Duration.ofNanos(Supervisor.NEVER);

  @Option(
      names = {"-n", "--nonblock", "--nb", "--nonblocking"},
      description = "Do not wait if the lock is busy.")
  private boolean nonblock;

  @Option(
      names = {"-w", "--wait", "--timeout"},
      paramLabel = "DURATION",
      description = "Wait this long at most. A plain number is seconds.")
  private @Nullable String wait;

  @Option(
      names = {"-E", "--conflict-exit-code"},
      paramLabel = "CODE",
      description = "Exit with this instead of 75 if the lock is busy. With 0, say nothing.")
  private int busyStatus = Exit.BUSY;

  @Option(
      names = {"-o", "--close"},
      description = "Release the lock when the command ends, and leave its daemons running.")
  private boolean leaveDaemons;

  @Option(
      names = "--at-least",
      paramLabel = "DURATION",
      description =
          "Have the backend keep the lock this long from its grant, even if the command ends"
              + " sooner or dmutex is killed. dmutex does not wait for that.")
  private @Nullable String atLeast;

  @Option(
      names = "--kill-after",
      paramLabel = "DURATION",
      description =
          "Send KILL this long after INT, TERM or HUP. Default: never. A lock that is being lost"
              + " allows a tenth of the lease or so, whatever this says.")
  private @Nullable String killAfter;

  @Option(
      names = "--label",
      paramLabel = "TEXT",
      description = "What status shows beside the holder. Default: the program's name.")
  private @Nullable String label;

  @Mixin LockForm form = new LockForm();

  @Mixin Job job = new Job();

  @Override
  public Integer call() throws InterruptedException {
    job.requireComplete();
    form.check();
    Duration maxWait = maxWait();
    Duration minHold = duration("--at-least", atLeast, Duration.ZERO);
    Duration grace = duration("--kill-after", killAfter, FOR_EVER);
    if (busyStatus < 0 || busyStatus > 255) {
      throw new Exit(Exit.USAGE, "-E must be from 0 to 255, not " + busyStatus);
    }
    MutexOptions options =
        MutexOptions.defaults().withLabel(label == null ? job.label() : label).withMinHold(minHold);

    Signals signals = Signals.catchAll();
    Launcher launcher = launcher();
    try (Connection connection = connect()) {
      Mutex mutex = form.of(connection.client, job.name(), options);
      Consumer<Hold> giveBack = unused -> giveBack(connection, unused);
      Optional<Hold> granted =
          new LockWait(mutex, signals, connection.timeout, giveBack).acquire(maxWait);
      if (granted.isEmpty()) {
        return busy(maxWait);
      }
      // On any failure, closing the connection releases the lock without a long wait.
      Hold hold = granted.get();
      Supervisor supervisor = new Supervisor(launcher, hold, signals, grace, leaveDaemons);
      try {
        switch (supervisor.run(job.command(), variables(hold))) {
          case FINISHED, SIGNALLED -> hold.close();
          case EVICTED -> throw lost(hold, "the command was stopped");
          case SURVIVED -> throw lost(hold, "a process of the command survived KILL");
        }
      } catch (Launcher.Failure e) {
        giveBack.accept(hold);
        throw new Exit(
            e.notFound ? Exit.NOT_FOUND : Exit.CANNOT_EXECUTE,
            "Cannot run \"" + job.program() + "\": " + e.getMessage());
      }
      return supervisor.exitStatus();
    } catch (LockWait.Interrupted e) {
      return e.status;
    }
  }

  /** Ends the minimum of a hold under which nothing ran, so that another machine can do the job. */
  private void giveBack(Connection connection, Hold unused) {
    try {
      if (atLeast != null) {
        connection.client.admin().breakHold(job.name(), unused.id());
      }
    } catch (MutexUnavailableException e) {
      // The minimum runs out by itself, and the exit status has a better cause to tell.
    }
  }

  /** Finds out what this system lacks before any lock is taken. */
  private static Launcher launcher() {
    try {
      Watchdog.requirePrograms();
      return Launcher.open();
    } catch (UnsupportedOperationException e) {
      throw new Exit(Exit.INTERNAL, String.valueOf(e.getMessage()));
    }
  }

  private Duration maxWait() {
    if (nonblock && wait != null) {
      throw new Exit(Exit.USAGE, "Give -n or -w, not both");
    }
    if (wait != null && wait.strip().matches("[0-9]*\\.?[0-9]+")) {
      return duration("-w", wait + "s", FOR_EVER);
    }
    return nonblock ? Duration.ZERO : duration("-w", wait, FOR_EVER);
  }

  private static Duration duration(String option, @Nullable String text, Duration otherwise) {
    Duration duration = text == null ? otherwise : Durations.parse(option, text);
    if (duration.isNegative()) {
      throw new Exit(Exit.USAGE, option + " must not be negative");
    }
    return duration.compareTo(FOR_EVER) > 0 ? FOR_EVER : duration;
  }

  private int busy(Duration maxWait) {
    if (busyStatus == Exit.OK) {
      return Exit.OK; // Skipping is then a success, and cron would mail a message.
    }
    String waited = maxWait.isZero() ? "" : " after a wait of " + Durations.format(maxWait);
    throw new Exit(busyStatus, "Lock \"" + job.name() + "\" is busy" + waited);
  }

  private Map<String, Word> variables(Hold hold) {
    return Map.of(
        "DMUTEX_NAME",
        Word.of(job.name()),
        "DMUTEX_TOKEN",
        Word.of(Long.toString(hold.fencingToken())));
  }

  private Exit lost(Hold hold, String consequence) {
    try {
      hold.ensureValid();
    } catch (MutexLostException e) {
      return new Exit(Exit.LOST, e.getMessage() + "; " + consequence);
    }
    return new Exit(
        Exit.LOST,
        "Lost lock \"%s\": it was not renewed in time; %s".formatted(job.name(), consequence));
  }
}
