package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.dmutex.testkit.internal.DataFolder;
import io.dmutex.testkit.internal.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs {@code redis-server} as a child process in a temporary folder. */
final class LocalRedis implements Launcher {
  private final String program;
  private final List<List<String>> directives;
  private final List<String> arguments;
  private final DataFolder folder = new DataFolder("dmutex-redis-");
  private @Nullable Process process;

  LocalRedis(String program, List<List<String>> directives, List<String> arguments) {
    // The process starts in its own folder, where a relative path would lead nowhere.
    this.program = program.contains("/") ? Path.of(program).toAbsolutePath().toString() : program;
    this.directives = directives;
    this.arguments = arguments;
  }

  @Override
  public void start() throws IOException {
    Path configuration = folder.path().resolve("redis.conf");
    if (!Files.exists(configuration)) { // Otherwise the server has saved its role there.
      Files.write(configuration, directives.stream().map(LocalRedis::line).toList());
    }
    List<String> command = new ArrayList<>(List.of(program, configuration.toString()));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.path().toFile())
            .redirectErrorStream(true)
            .redirectOutput(logFile().toFile());
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new IOException(
          "cannot run '" + program + "'. Install Redis, or start a Docker engine", e);
    }
  }

  @Override
  public boolean isRunning() {
    return process != null && process.isAlive();
  }

  @Override
  public void stop(boolean gracefully) {
    Process running = Objects.requireNonNull(process);
    if (gracefully) {
      running.destroy();
    } else {
      // A server that is saving has a child, which would go on writing to the folder.
      List<ProcessHandle> savers = running.children().toList();
      running.destroyForcibly();
      savers.forEach(ProcessHandle::destroyForcibly);
    }
    running.onExit().join();
  }

  @Override
  public void freeze(boolean frozen) throws InterruptedException {
    if (!Signals.send(Objects.requireNonNull(process), frozen ? "STOP" : "CONT")) {
      throw new IllegalStateException("Could not send a signal to " + program);
    }
  }

  @Override
  public void eraseData() throws IOException {
    folder.emptyBut(".conf");
  }

  @Override
  public void erase() throws IOException {
    folder.delete();
  }

  @Override
  public String log() throws IOException {
    return Files.readString(logFile());
  }

  private static String line(List<String> words) {
    HexFormat escapes = HexFormat.of().withPrefix("\\x");
    return words.stream()
        .map(
            word ->
                word.matches("[\\w.-]+")
                    ? word
                    : '"' + escapes.formatHex(word.getBytes(UTF_8)) + '"')
        .collect(joining(" "));
  }

  private Path logFile() throws IOException {
    return folder.path().resolve("output.log");
  }
}
