package io.dmutex.examples.printer.demo;

import io.dmutex.MutexUnavailableException;
import io.dmutex.examples.printer.Printer;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code scripts/demo}. */
@Command(
    name = "scripts/demo",
    description = {
      "Three JVMs print to one spool. One is killed in mid-page, and one frozen past its lease.",
      "Exits 0 if no page is garbled, 1 if one is, 2 for bad usage, 69 if the backend is down."
    })
public final class Demo implements Callable<Integer> {
  private static final int GARBLED = 1;
  private static final int BAD_USAGE = 2;
  private static final int UNAVAILABLE = 69;
  private static final int BROKEN = 70;

  private final PrintWriter out = new PrintWriter(System.out, true, Charset.defaultCharset());

  @Option(
      names = "--backend",
      paramLabel = "NAME|URI",
      description = "Your own backend's URI, or one to start: " + Backend.NAMES + ".")
  String backendName = "zookeeper";

  @Option(names = "--no-lock", description = "Print without the lock, to see what it prevents.")
  boolean noLock;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Demo() {}

  /** Runs the demo, and exits with its verdict. */
  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Demo())
            .setExecutionExceptionHandler((e, line, parsed) -> fail(e))
            .execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path spoolFile = Files.createTempFile("dmutex-spool", ".txt");
    spoolFile.toFile().deleteOnExit();
    try (Backend backend = Backend.open(backendName);
        PrintServer printer = new PrintServer(new Printer(spoolFile), out);
        Office office = new Office(backend.uris(), !noLock, printer, out)) {
      out.println(backend.description() + ".");
      office.open();
      office.allPrintAtOnce();
      if (!noLock) {
        office.aHolderIsKilled();
        office.aHolderIsFrozen();
      }

      Spool spool = new Spool(Files.readAllLines(spoolFile));
      long garbled = spool.garbled(office.interrupted());
      out.printf(
          "%nThe spool, read back. Pages that a crash or pause cut short: %d. Stale lines refused: %d.%n",
          office.interrupted().size(), printer.refusals());
      out.printf("%d pages, %d garbled%n", spool.pages(), garbled);
      return garbled == 0 ? 0 : GARBLED;
    }
  }

  private static int fail(Exception e) {
    System.err.println(e.getMessage());
    if (e instanceof IllegalArgumentException) {
      return BAD_USAGE;
    }
    return e instanceof MutexUnavailableException ? UNAVAILABLE : BROKEN;
  }
}
