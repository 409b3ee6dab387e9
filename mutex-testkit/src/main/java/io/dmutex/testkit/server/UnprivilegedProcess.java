package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.testkit.internal.DataFolder;
import io.dmutex.testkit.internal.Signals;
import io.dmutex.testkit.internal.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a server that refuses to run as root, in a temporary folder. Under root it runs as the user
 * {@code nobody}.
 */
abstract class UnprivilegedProcess implements Launcher {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");
  private static final int NOBODY = 65_534;

  private final DataFolder folder;
  private @Nullable Process process;
  private boolean frozen;

  UnprivilegedProcess(String folderPrefix) {
    folder = new DataFolder(folderPrefix);
  }

  @Override
  public final boolean isRunning() {
    return process != null && process.isAlive();
  }

  @Override
  public final void freeze(boolean frozen) throws InterruptedException {
    this.frozen = frozen;
    Process running = Objects.requireNonNull(process);
    String signal = frozen ? "STOP" : "CONT";
    Signals.send(running, signal);
    for (ProcessHandle child : running.children().toList()) {
      Signals.send(child, signal);
    }
  }

  @Override
  public final void erase() throws IOException {
    folder.delete();
  }

  @Override
  public final String log() throws IOException {
    return new String(Files.readAllBytes(folder().resolve("output.log")), UTF_8);
  }

  final Path folder() throws IOException {
    return handOver(folder.path());
  }

  /** Writes a file in the folder that only the server can read. */
  final Path write(String name, String text) throws IOException {
    Path file = Files.writeString(folder().resolve(name), text);
    return handOver(
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------")));
  }

  /** Starts the server. */
  final void launch(List<String> command) throws IOException {
    process = spawn(command);
  }

  /** Runs a program to its end. */
  final void run(List<String> command) throws IOException, InterruptedException {
    if (spawn(command).waitFor() != 0) {
      throw new IOException(command.get(0) + " failed:\n" + log());
    }
  }

  /** Sends the server a signal that ends it, and waits until it has. */
  final void end(String signal) {
    Process running = Objects.requireNonNull(process);
    try {
      Signals.send(running, signal);
      if (frozen) {
        freeze(false);
      }
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    }
    running.onExit().join();
  }

  private Process spawn(List<String> command) throws IOException {
    List<String> whole = new ArrayList<>();
    if (ROOT) {
      // Unlike su, it becomes the program, so signals reach the server itself.
      whole.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    whole.addAll(command);
    return new ProcessBuilder(whole)
        .directory(folder().toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder().resolve("output.log").toFile())
        .start();
  }

  private static Path handOver(Path path) throws IOException {
    return ROOT ? Files.setAttribute(path, "unix:uid", NOBODY) : path;
  }
}
