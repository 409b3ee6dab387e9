package io.dmutex.comparison.faults;

import io.dmutex.comparison.faults.deployment.Target;
import io.dmutex.internal.text.Durations;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What the commands of this package share. */
final class Commands {
  interface Job<T, R> {
    R run(T input) throws IOException, InterruptedException;
  }

  /** The options that each of them takes. */
  static final class Options {
    @Option(
        names = "--out",
        paramLabel = "FOLDER",
        description = "Where histories and logs go (default: a new temporary folder).")
    @Nullable Path given;

    @Option(
        names = {"-h", "--help"},
        usageHelp = true,
        description = "Show this help.")
    boolean help;

    /** Returns the given folder or a new temporary one, and says which. */
    Path outputFolder(PrintWriter out) throws IOException {
      Path folder = given == null ? Files.createTempDirectory("dmutex-faults-") : given;
      out.println("Histories and logs go to " + folder + ".");
      return folder;
    }
  }

  private Commands() {}

  static PrintWriter standardOutput() {
    return new PrintWriter(System.out, true, Charset.defaultCharset());
  }

  /** Bad usage gets its message alone, and exits 2. */
  static CommandLine commandLine(Callable<Integer> command, PrintWriter out) {
    return new CommandLine(command)
        .setOut(out)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Target.class, explaining(Target::named))
        .registerConverter(Duration.class, explaining(text -> Durations.parse("lease", text)))
        .setExecutionExceptionHandler(
            (e, line, parsed) -> {
              boolean usage = e instanceof IllegalArgumentException;
              line.getErr().println(usage ? e.getMessage() : e.toString());
              return usage ? 2 : 1;
            });
  }

  private static <T> CommandLine.ITypeConverter<T> explaining(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    };
  }

  static <T, R> List<R> sideBySide(int parallel, List<T> inputs, Job<T, R> job)
      throws InterruptedException, ExecutionException {
    ExecutorService pool = Executors.newFixedThreadPool(parallel);
    try {
      List<Future<R>> futures =
          inputs.stream().map(input -> pool.submit(() -> job.run(input))).toList();
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
      }
      return results;
    } finally {
      pool.shutdownNow();
    }
  }
}
