package io.dmutex.comparison.faults;

import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.check.Violation;
import io.dmutex.comparison.faults.deployment.Target;
import io.dmutex.comparison.faults.run.FaultRun;
import io.dmutex.comparison.faults.run.KnownLimit;
import io.dmutex.comparison.faults.run.Sabotage;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.worker.HoldKind;
import io.dmutex.internal.text.Durations;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command behind {@code scripts/faults}. */
@Command(
    name = "scripts/faults",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Kills, freezes and partitions workers and servers, and checks what held.",
      "Exits 0 only if every promise held, 1 if not, and 2 for bad usage."
    })
public final class FaultsCommand implements Callable<Integer> {
  private static final int FULL_RUN = 100;
  private static final Duration SHORTEST_LEASE = Duration.ofMillis(500);
  private static final Duration LONGEST_LEASE = Duration.ofSeconds(20);

  /** What to run: at most one of these. */
  static final class Mode {
    @Option(names = "--quick", description = "Each kind of fault once for each backend.")
    boolean quick;

    @Option(
        names = "--faults",
        paramLabel = "N",
        description = "N faults for each backend (default: 100).")
    int faults = FULL_RUN;

    @Option(
        names = "--only",
        paramLabel = "TEXT",
        split = ",",
        description = "Once each, the faults with one of these in their names.")
    List<String> only = new ArrayList<>();

    @Option(
        names = "--known-limit",
        description = "Show a partition in which Redis grants twice, and what prevents it.")
    boolean knownLimit;

    @Option(names = "--broken-locks", description = "Show that the checker catches broken locks.")
    boolean brokenLocks;

    @Option(
        names = "--check",
        paramLabel = "HISTORY",
        arity = "1..*",
        description = "Only check recorded histories.")
    List<Path> histories = new ArrayList<>();
  }

  @ArgGroup Mode mode = new Mode();

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      split = ",",
      description = "Only these (default: ${DEFAULT-VALUE}).")
  List<Target> targets = new ArrayList<>(Target.ALL);

  @Option(
      names = "--holds",
      paramLabel = "KIND",
      split = ",",
      description = "Aim only at these (default: ${DEFAULT-VALUE}).")
  List<HoldKind> holds = new ArrayList<>(List.of(HoldKind.values()));

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Repeat a schedule (default: a new one).")
  long seed = ThreadLocalRandom.current().nextInt(1_000_000);

  @Option(names = "--lease", paramLabel = "TIME", description = "From 500ms to 20s (default: 3s).")
  Duration lease = Duration.ofSeconds(3);

  @Option(names = "--parallel", paramLabel = "N", description = "Runs at a time (default: 11).")
  int parallel = 11;

  @Mixin Commands.Options options = new Commands.Options();

  private final PrintWriter out;

  private FaultsCommand(PrintWriter out) {
    this.out = out;
  }

  /** Runs the command, and exits with its verdict. */
  public static void main(String[] arguments) {
    System.exit(commandLine(Commands.standardOutput()).execute(arguments));
  }

  static CommandLine commandLine(PrintWriter out) {
    return Commands.commandLine(new FaultsCommand(out), out);
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    if (mode.faults < 1 || parallel < 1) {
      throw new IllegalArgumentException("--faults and --parallel must be at least 1");
    }
    if (lease.compareTo(SHORTEST_LEASE) < 0 || lease.compareTo(LONGEST_LEASE) > 0) {
      throw new IllegalArgumentException("--lease must be from 500ms to 20s");
    }
    if (!mode.histories.isEmpty()) {
      List<Verdict> verdicts = new ArrayList<>();
      for (Path history : mode.histories) {
        verdicts.add(Verdict.of(history));
      }
      return Table.print(verdicts, out) == 0 ? 0 : 1;
    }
    Path parent = options.outputFolder(out);
    boolean passed =
        mode.knownLimit
            ? showKnownLimit(parent)
            : mode.brokenLocks ? catchBrokenLocks(parent) : strike(parent);
    return passed ? 0 : 1;
  }

  private boolean strike(Path parent) throws InterruptedException, ExecutionException {
    out.println("Seed " + seed + ", lease " + Durations.format(lease) + ".");
    List<Verdict> verdicts =
        Commands.sideBySide(
            parallel,
            targets.stream().distinct().toList(),
            target -> {
              FaultRun run =
                  new FaultRun(
                      target, Set.copyOf(holds), seed, lease, parent.resolve(target.name()));
              Verdict verdict =
                  mode.quick || !mode.only.isEmpty()
                      ? run.eachFaultOnce(this::isChosen)
                      : run.faults(mode.faults);
              out.println(target + (verdict.violations().isEmpty() ? " passed." : " FAILED."));
              return verdict;
            });
    out.println();
    return Table.print(verdicts, out) == 0;
  }

  private boolean isChosen(Fault fault) {
    return mode.only.isEmpty()
        || mode.only.stream()
            .anyMatch(text -> fault.name().contains(text.strip().toLowerCase(Locale.ROOT)));
  }

  private boolean catchBrokenLocks(Path parent) throws InterruptedException, ExecutionException {
    List<List<Violation>> findings =
        Commands.sideBySide(
            parallel,
            Sabotage.ALL,
            sabotage -> sabotage.run(seed, lease, parent).violations(sabotage.expected()));
    for (int i = 0; i < findings.size(); i++) {
      Sabotage sabotage = Sabotage.ALL.get(i);
      out.printf(
          "A lock that %s (%s): %s%n",
          sabotage.defect(),
          sabotage.hold(),
          findings.get(i).isEmpty()
              ? "NOT CAUGHT as " + sabotage.expected()
              : findings.get(i).get(0));
    }
    long caught = findings.stream().filter(found -> !found.isEmpty()).count();
    out.println(findings.size() + " broken locks, " + caught + " caught");
    return caught == findings.size();
  }

  private boolean showKnownLimit(Path parent) throws InterruptedException, ExecutionException {
    List<KnownLimit.Showing> showings =
        Commands.sideBySide(parallel, List.of(KnownLimit.values()), setup -> setup.show(parent));
    for (KnownLimit.Showing showing : showings) {
      out.printf("%n%s%n", showing.setup());
      showing.steps().forEach(step -> out.println("  " + step));
      showing.violations().forEach(violation -> out.println("  The checker finds: " + violation));
      out.printf(
          "  Granted %s, %d updates lost: %s.%n",
          showing.result().grantedTwice() ? "twice" : "to one at a time",
          showing.result().lostUpdates(),
          showing.isAsDocumented() ? "as documented" : "NOT as documented");
    }
    return showings.stream().allMatch(KnownLimit.Showing::isAsDocumented);
  }
}
