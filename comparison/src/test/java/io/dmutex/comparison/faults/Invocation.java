package io.dmutex.comparison.faults;

import java.io.PrintWriter;
import java.io.StringWriter;

/** One run of the command in this JVM, with both its streams as one text. */
record Invocation(int exitCode, String output) {
  static Invocation of(String... arguments) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    int exitCode = FaultsCommand.commandLine(out).setErr(out).execute(arguments);
    return new Invocation(exitCode, text.toString().strip());
  }
}
