package io.dmutex.cli.internal.command;

import io.dmutex.MutexLostException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.cli.internal.text.Arguments;
import io.dmutex.cli.internal.text.Output;
import io.dmutex.cli.internal.text.Word;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The top-level command: what all subcommands take, and how their failures become statuses. */
@Command(
    name = "dmutex",
    description = "Runs commands under a lock that machines share, and shows and breaks locks.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      RunCommand.class,
      StatusCommand.class,
      BreakCommand.class,
      ServeCommand.class,
      CheckCommand.class,
      CompletionCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  export DMUTEX_URI=redis://localhost:6379",
      "  dmutex run -n backup ./backup.sh",
      "  dmutex status",
      "  dmutex run --help"
    })
public final class Dmutex {
  private static final String URI_VARIABLE = "DMUTEX_URI";
  private static final Pattern AFTER_SCHEME = Pattern.compile("(?s)://.*");

  @Option(
      names = "--uri",
      paramLabel = "URI",
      scope = ScopeType.INHERIT,
      description = {
        "The backend, such as redis://host, zookeeper://h1,h2,h3, postgresql://user@host/database or central://host:7001.",
        "Default: the variable DMUTEX_URI, which ps does not show."
      })
  private @Nullable String uri;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Dmutex() {}

  /** Does what the arguments say, and returns the exit status. */
  public static int execute(List<Word> arguments) {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> report(failure));
    // None of them is needed, and looking for them slows the start.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*,java.nio.file.*");
    System.setProperty("picocli.disable.closures", "true");
    CommandLine line = new CommandLine(new Dmutex());
    line.getCommandSpec().version("dmutex " + Dmutex.class.getPackage().getImplementationVersion());
    line.setExpandAtFiles(false)
        .registerConverter(String.class, bytes -> text(new Word(bytes)))
        .setOut(Output.out())
        .setExecutionStrategy(Dmutex::dispatch)
        .setParameterExceptionHandler((mistake, args) -> report(usage(mistake)))
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
    try {
      // The parser gets bytes, since a command's arguments need not be text.
      return line.execute(arguments.stream().map(Word::bytes).toArray(String[]::new));
    } catch (RuntimeException | Error e) {
      return report(e);
    } finally {
      Output.out().flush();
    }
  }

  /** Returns the backend's URI. */
  String uri() {
    String chosen =
        uri != null ? uri : Arguments.variable(URI_VARIABLE).map(Dmutex::text).orElse("");
    if (chosen.isBlank()) {
      throw new Exit(
          Exit.USAGE, "No backend: give --uri or set DMUTEX_URI, as in redis://localhost:6379");
    }
    return chosen;
  }

  /**
   * With an empty variable, {@code run $LOCK ./work -h db1} asks for our help. To show it and exit
   * with 0 would pass for work done, so beside a name only a final {@code --help} counts.
   */
  private static int dispatch(ParseResult parsed) {
    ParseResult subcommand = parsed.subcommand();
    List<String> typed = parsed.originalArgs();
    if (subcommand != null
        && subcommand.isUsageHelpRequested()
        && subcommand.commandSpec().userObject() instanceof RunCommand run
        && run.job.isNamed()
        && !typed.get(typed.size() - 1).equals("--help")) {
      throw new ParameterException(
          subcommand.commandSpec().commandLine(), "-h or --help stands before the command");
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  /** Returns a name or an option's value, which must be text. */
  static String text(Word word) {
    if (!word.isUtf8()) {
      throw new Exit(Exit.USAGE, "Names, options and the URI must be in UTF-8, and one is not");
    }
    return word.text();
  }

  private static Exit usage(ParameterException mistake) {
    if (mistake.getCause() instanceof Exit exit) {
      return exit;
    }
    String message = String.valueOf(mistake.getMessage());
    CommandLine command = mistake.getCommandLine();
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      // The first alone, and without its value: any of the rest may be a secret.
      String word = unmatched.getUnmatched().stream().findFirst().orElse("").split("=", 2)[0];
      String kind = command.getParent() == null ? "Unknown command" : "Unexpected argument";
      message = (unmatched.isUnknownOption() ? "Unknown option" : kind) + " '" + word + "'";
    }
    return new Exit(
        Exit.USAGE,
        "%s; see '%s --help'"
            .formatted(
                AFTER_SCHEME.matcher(new Word(message).text()).replaceFirst("://...'"),
                command.getCommandSpec().qualifiedName()));
  }

  private static int report(Throwable failure) {
    int status = statusOf(failure);
    Output.error(
        status == Exit.INTERNAL && !(failure instanceof Exit)
            ? "Internal error: " + failure
            : Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
    return status;
  }

  private static int statusOf(Throwable failure) {
    if (failure instanceof Exit exit) {
      return exit.status;
    } else if (failure instanceof IllegalArgumentException) {
      return Exit.USAGE;
    } else if (failure instanceof MutexUnavailableException) {
      return Exit.UNAVAILABLE;
    }
    return failure instanceof MutexLostException ? Exit.LOST : Exit.INTERNAL;
  }
}
