package io.dmutex.comparison.faults;

import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.deployment.Target;
import io.dmutex.comparison.faults.run.FaultRun;
import io.dmutex.comparison.faults.run.RollingUpgrade;
import io.dmutex.comparison.faults.worker.HoldKind;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command behind {@code scripts/check-upgrade}. */
@Command(
    name = "scripts/check-upgrade",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Upgrades contending workers from the last release to this checkout, and rolls them back.",
      "Exits 0 only if every promise held, 1 if not, and 2 for bad usage."
    })
public final class UpgradeCommand implements Callable<Integer> {
  private static final List<String> BACKENDS = List.of("redis", "redlock", "zookeeper");
  private static final Duration LEASE = Duration.ofSeconds(3);

  /** Odd and above 2^53, so that a floor which passes through a double comes out changed. */
  private static final long TOKEN_FLOOR = 1_000_000_000_000_000_001L;

  /** The holds are the kinds at which each way aims on today's side. */
  private record Row(Target target, String options, HoldKind upgrade, HoldKind rollback) {}

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      split = ",",
      description = "Only these (default: ${DEFAULT-VALUE}).")
  List<String> backends = new ArrayList<>(BACKENDS);

  @Option(names = "--release-jar", hidden = true)
  Path releaseJar = Path.of("dmutex.jar");

  @Mixin Commands.Options options = new Commands.Options();

  private final PrintWriter out;

  private UpgradeCommand(PrintWriter out) {
    this.out = out;
  }

  /** Runs the command, and exits with its verdict. */
  public static void main(String[] arguments) {
    PrintWriter out = Commands.standardOutput();
    System.exit(Commands.commandLine(new UpgradeCommand(out), out).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    List<Row> rows =
        backends.stream()
            .map(UpgradeCommand::target)
            .distinct()
            .flatMap(UpgradeCommand::rows)
            .toList();
    if (!Files.isRegularFile(releaseJar)) {
      throw new IllegalArgumentException("The release's jar " + releaseJar + " is not a file");
    }
    Path parent = options.outputFolder(out);
    List<Verdict> verdicts =
        Commands.sideBySide(
            rows.size(),
            rows,
            row ->
                RollingUpgrade.run(
                    new FaultRun(
                        row.target(),
                        EnumSet.allOf(HoldKind.class),
                        0,
                        LEASE,
                        parent.resolve(row.target().name())),
                    releaseJar,
                    row.options(),
                    row.upgrade(),
                    row.rollback()));
    return Table.print(verdicts, out) == 0 ? 0 : 1;
  }

  private static Target target(String name) {
    if (BACKENDS.stream().noneMatch(name.strip()::equalsIgnoreCase)) {
      throw new IllegalArgumentException("Cannot check \"" + name + "\"; use one of " + BACKENDS);
    }
    return Target.named(name);
  }

  private static Stream<Row> rows(Target target) {
    return Stream.of(
        new Row(target, "", HoldKind.PERMIT, HoldKind.SHARED),
        new Row(
            new Target(target + "-floor", target.starter()),
            "token-floor=" + TOKEN_FLOOR,
            HoldKind.SHARED,
            HoldKind.EXCLUSIVE));
  }
}
