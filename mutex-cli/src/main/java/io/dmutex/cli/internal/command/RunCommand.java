package io.dmutex.cli.internal.command;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.cli.internal.process.Launcher;
import io.dmutex.cli.internal.process.Signals;
import io.dmutex.cli.internal.process.Supervisor;
import io.dmutex.cli.internal.text.Word;
import io.dmutex.spi.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dmutex run}. */
@Command(
    name = "run",
    header = "Run a command while holding a lock.",
    customSynopsis = {
      "dmutex run [-n | -w DURATION] [-E CODE] [--at-least DURATION]",
      "                  [--kill-after DURATION] [--label TEXT] NAME -- COMMAND..."
    },
    description = {
      "Waits for the lock, for ever by default. The command gets DMUTEX_NAME, DMUTEX_TOKEN and"
          + " DMUTEX_HOLD. If the lock is about to be lost, the command and all that it started"
          + " get TERM and then KILL.",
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
      "  dmutex run deploy -- ./deploy.sh production",
      "  dmutex run -w 30 migrate -- sh -c './migrate --token \"$DMUTEX_TOKEN\"'",
      "  dmutex run -n -E 0 --at-least 1m report -- ./report.sh"
    })
final class RunCommand extends Subcommand {
  private static final Duration FOR_EVER = Duration.ofNanos(Supervisor.NEVER);

  @Option(
      names = {"-n", "--nonblock"},
      description = "Do not wait if the lock is busy.")
  private boolean nonblock;

  @Option(
      names = {"-w", "--wait"},
      paramLabel = "DURATION",
      description = "Wait this long at most. A plain number is seconds.")
  private @Nullable String wait;

  @Option(
      names = {"-E", "--conflict-exit-code"},
      paramLabel = "CODE",
      description = "Exit with this instead of 75 if the lock is busy. With 0, say nothing.")
  private int busyStatus = Exit.BUSY;

  @Option(
      names = "--at-least",
      paramLabel = "DURATION",
      description = "Keep the lock this long from its grant, even if the command ends sooner.")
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

  @Parameters(hidden = true)
  private List<String> operands = List.of();

  @Override
  public Integer call() throws InterruptedException {
    Job job = Job.of(operands, dmutex().arguments);
    Duration maxWait = maxWait();
    Duration minHold = duration("--at-least", atLeast, Duration.ZERO);
    Duration grace = duration("--kill-after", killAfter, FOR_EVER);
    if (busyStatus < 0 || busyStatus > 255) {
      throw new Exit(Exit.USAGE, "-E must be from 0 to 255, not " + busyStatus);
    }
    MutexOptions options = MutexOptions.defaults().withLabel(label == null ? job.label() : label);

    Signals signals = Signals.catchAll();
    try (Connection connection = connect()) {
      Mutex mutex = connection.client.mutex(job.name(), options);
      Optional<Hold> granted = new LockWait(mutex, signals, connection.timeout).acquire(maxWait);
      if (granted.isEmpty()) {
        return busy(job, maxWait);
      }
      long keepUntil = System.nanoTime() + minHold.toNanos();
      // On any failure, closing the connection releases the lock without a long wait.
      Hold hold = granted.get();
      Process child = start(job, hold);
      switch (new Supervisor(child, hold, signals, grace.toNanos()).await()) {
        case FINISHED -> keep(hold, keepUntil, signals);
        case SIGNALLED -> {}
        case EVICTED -> throw lost(job, hold, "the command was stopped");
        case SURVIVED -> throw lost(job, hold, "a process of the command survived KILL");
      }
      hold.close();
      return child.exitValue();
    } catch (LockWait.Interrupted e) {
      return e.status;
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

  private int busy(Job job, Duration maxWait) {
    if (busyStatus == Exit.OK) {
      return Exit.OK; // Skipping is then a success, and cron would mail a message.
    }
    String waited = maxWait.isZero() ? "" : " after a wait of " + Durations.format(maxWait);
    throw new Exit(busyStatus, "Lock \"" + job.name() + "\" is busy" + waited);
  }

  private static Process start(Job job, Hold hold) {
    hold.ensureValid();
    try {
      return Launcher.start(
          job.command(),
          Map.of(
              "DMUTEX_NAME",
              Word.of(job.name()),
              "DMUTEX_TOKEN",
              Word.of(Long.toString(hold.fencingToken())),
              Supervisor.HOLD_VARIABLE,
              Word.of(hold.id())));
    } catch (IOException e) {
      // Java has the system's error number only as text: "error=2, Why" or "error: 2 (Why)".
      String why = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage());
      Matcher error = Pattern.compile("error[=:] ?(\\d+),? \\(?([^)]*)").matcher(why);
      boolean known = error.find();
      throw new Exit(
          known && error.group(1).equals("2") ? Exit.NOT_FOUND : Exit.CANNOT_EXECUTE,
          "Cannot run \"" + job.program() + "\": " + (known ? error.group(2) : why));
    }
  }

  /** Not the client's own minimum hold, which no signal could cut short. */
  private static void keep(Hold hold, long until, Signals signals) throws InterruptedException {
    while (hold.isValid() && until - System.nanoTime() > 0) {
      if (signals.await(until - System.nanoTime()).isPresent()) {
        return;
      }
    }
  }

  private static Exit lost(Job job, Hold hold, String consequence) {
    try {
      hold.ensureValid();
    } catch (MutexLostException e) {
      return new Exit(Exit.LOST, e.getMessage() + "; " + consequence);
    }
    return new Exit(
        Exit.LOST,
        "Lost lock \"%s\": the backend did not renew it in time; %s"
            .formatted(job.name(), consequence));
  }
}
