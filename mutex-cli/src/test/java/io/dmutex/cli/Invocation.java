package io.dmutex.cli;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A process that a test started, with its output in files. */
record Invocation(Process process, Path outFile, Path errFile) {
  int status() {
    try {
      assertThat(process.waitFor(CliTestBase.PATIENCE.toSeconds(), SECONDS))
          .as("ended in time; so far it said: %s", err())
          .isTrue();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return process.exitValue();
  }

  String out() {
    return read(outFile);
  }

  String err() {
    return read(errFile);
  }

  /** Expects the status and nothing on standard error, and returns the output. */
  String endsQuietly(int expected) {
    assertThat(status()).as("status; it said: %s", err()).isEqualTo(expected);
    assertThat(err()).isEmpty();
    return out();
  }

  /** Expects the status and one line on standard error, and returns that line. */
  String fails(int expected) {
    assertThat(status()).as("status; it said: %s", err()).isEqualTo(expected);
    assertThat(err()).startsWith("dmutex: ").endsWith("\n").hasLineCount(1);
    return err();
  }

  void signal(String name) {
    kill(name, Long.toString(process.pid()));
  }

  /** Signals a process, or with a minus before its pid, its group. */
  static void kill(String signal, String target) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -s " + signal + " -- " + target).start();
      assertThat(kill.waitFor()).as("kill -s " + signal).isZero();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  void type(String text) {
    try {
      process.outputWriter().append(text).flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
