package io.dmutex.comparison;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.plan.Effort;
import io.dmutex.comparison.plan.Measure;
import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.report.Report;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.ResultsFile;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.internal.text.Durations;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The command behind {@code scripts/compare}. */
@Command(
    name = "scripts/compare",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description = {
      "Measures dmutex's backends and their rivals, and writes results.json and report.html.",
      "Exits 0; 1 if two clients held one lock or a step failed;",
      "2 for bad usage; 69 if a server of your own does not answer."
    })
public final class Compare implements Callable<Integer> {
  private static final int PROBLEMS = 1;
  private static final int BAD_USAGE = 2;
  private static final int UNAVAILABLE = 69;
  private static final int MOST_ROUNDS = 100;
  private static final Duration LONGEST = Duration.ofMinutes(10);

  @Spec @Nullable CommandSpec spec;

  @Option(names = "--out", paramLabel = "DIR", description = "Default: ${DEFAULT-VALUE}.")
  Path out = Path.of("target", "comparison");

  @Option(names = "--quick", description = "Shorter rounds and smaller sizes.")
  boolean quick;

  @Option(
      names = "--measures",
      split = ",",
      paramLabel = "NAME",
      description = "Some of: ${COMPLETION-CANDIDATES}.")
  List<Measure> measures = new ArrayList<>();

  @Option(
      names = "--subjects",
      split = ",",
      paramLabel = "NAME",
      description = "Some of: ${COMPLETION-CANDIDATES}.")
  List<Subject> subjects = new ArrayList<>();

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Some of: ${COMPLETION-CANDIDATES}. Measures only speed, unless told more.")
  List<Workload> workloads = new ArrayList<>();

  @Option(
      names = "--networks",
      split = ",",
      paramLabel = "NAME",
      description = "Some of: loopback, 1ms, 20ms. Measures only speed, unless told more.")
  List<Network> networks = new ArrayList<>();

  @Option(names = "--rounds", paramLabel = "N", description = "Rounds for each speed.")
  @Nullable Integer rounds;

  @Option(names = "--round-time", paramLabel = "TIME", description = "As in 400ms or 2s.")
  @Nullable String roundTime;

  @Option(names = "--warm-up", paramLabel = "TIME", description = "The most for each subject.")
  @Nullable String warmUp;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "For the subjects' JVMs, as in --jvm-option=-XX:StartFlightRecording.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--redis",
      paramLabel = "URI",
      description = "Your own server, for speed and messages. The other measures start theirs.")
  @Nullable String redis;

  @Option(names = "--redlock", paramLabel = "URI", description = "The same for Redlock.")
  @Nullable String redlock;

  @Option(names = "--zookeeper", paramLabel = "URI", description = "The same for ZooKeeper.")
  @Nullable String zooKeeper;

  @Option(
      names = {"--postgresql", "--postgres"},
      paramLabel = "URI",
      description = "The same for PostgreSQL. Use a scratch database: the subjects' tables stay.")
  @Nullable String postgres;

  @Option(
      names = "--redraw",
      paramLabel = "FILE",
      description = "Measure nothing, and draw the report of a saved results.json.")
  @Nullable Path redraw;

  @Option(names = "--charts", paramLabel = "DIR", description = "Also write each chart as SVG.")
  @Nullable Path charts;

  @Option(
      names = "--tables",
      paramLabel = "PAGE",
      description = "Also rewrite the marked tables of a Markdown page, as in docs/comparison.md.")
  @Nullable Path tables;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Compare() {}

  /** Runs the comparison, and exits with its verdict. */
  public static void main(String[] args) {
    LoggerFactory.getILoggerFactory(); // Started by many threads at once, SLF4J would complain.
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Compare())
        .setExpandAtFiles(false)
        .registerConverter(Measure.class, text -> choose(Measure.values(), text))
        .registerConverter(Subject.class, text -> choose(Subject.values(), text))
        .registerConverter(Workload.class, text -> choose(Workload.values(), text))
        .registerConverter(Network.class, text -> choose(Network.values(), text))
        .setExecutionExceptionHandler((e, line, parsed) -> fail(e, line.getErr()));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    PrintWriter console = requireNonNull(spec).commandLine().getOut();
    if (tables != null && !Files.isRegularFile(tables)) {
      throw new IllegalArgumentException("There is no file " + tables);
    }
    Results results = redraw == null ? measure(new Progress(console)) : ResultsFile.read(redraw);
    Report report = new Report(results);
    report.write(folder(out).resolve(Report.NAME));
    if (charts != null) {
      report.writeCharts(folder(charts));
    }
    if (tables != null) {
      report.fillTables(tables);
    }
    results.problems().forEach(problem -> console.println("PROBLEM " + problem));
    console.println("The report: " + out.resolve(Report.NAME));
    console.flush();
    return results.problems().isEmpty() ? 0 : PROBLEMS;
  }

  private Results measure(Progress progress) throws IOException, InterruptedException {
    Plan plan =
        new Plan(
            orAll(subjects, Subject.class),
            orAll(workloads, Workload.class),
            Set.copyOf(networks),
            effort(),
            jvmOptions);
    boolean onlySpeed = measures.isEmpty() && !(workloads.isEmpty() && networks.isEmpty());
    Comparison comparison = new Comparison(plan, ownServers(), progress);
    return comparison.run(
        onlySpeed ? Set.of(Measure.SPEED) : orAll(measures, Measure.class),
        folder(out).resolve(ResultsFile.NAME));
  }

  private Effort effort() {
    Effort usual = quick ? Effort.QUICK : Effort.FULL;
    if (rounds != null && (rounds < 1 || rounds > MOST_ROUNDS)) {
      throw new IllegalArgumentException("--rounds must be from 1 to " + MOST_ROUNDS);
    }
    return usual.withRounds(
        warmUp == null ? usual.warmUp() : time("--warm-up", warmUp),
        rounds == null ? usual.rounds() : rounds,
        roundTime == null ? usual.round() : time("--round-time", roundTime));
  }

  private Map<Family, String> ownServers() {
    Map<Family, String> own = new EnumMap<>(Family.class);
    if (redis != null) {
      own.put(Family.REDIS, redis);
    }
    if (redlock != null) {
      own.put(Family.REDLOCK, redlock);
    }
    if (zooKeeper != null) {
      own.put(Family.ZOOKEEPER, zooKeeper);
    }
    if (postgres != null) {
      own.put(Family.POSTGRESQL, postgres);
    }
    own.replaceAll(Servers::checkOwn);
    return own;
  }

  private static Path folder(Path path) {
    try {
      return Files.createDirectories(path);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot make the folder " + path + ": " + e, e);
    }
  }

  private static Duration time(String flag, String text) {
    Duration time = Durations.parse(flag, text);
    if (time.isNegative() || time.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(flag + " must be from 0s to " + Durations.format(LONGEST));
    }
    return time;
  }

  private static <E extends Enum<E>> Set<E> orAll(List<E> chosen, Class<E> type) {
    return chosen.isEmpty() ? EnumSet.allOf(type) : EnumSet.copyOf(chosen);
  }

  private static <E> E choose(E[] choices, String text) {
    Function<Object, String> plain =
        word -> word.toString().toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "");
    return Stream.of(choices)
        .filter(choice -> plain.apply(choice).equals(plain.apply(text)))
        .findAny()
        .orElseThrow(
            () ->
                new TypeConversionException(
                    "'" + text.strip() + "' is not one of " + Arrays.toString(choices)));
  }

  private static int fail(Exception e, PrintWriter errors) {
    errors.println(e instanceof IOException ? e.toString() : e.getMessage());
    errors.flush();
    if (e instanceof IllegalArgumentException) {
      return BAD_USAGE;
    }
    return e instanceof MutexUnavailableException ? UNAVAILABLE : PROBLEMS;
  }
}
