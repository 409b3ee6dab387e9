package io.dmutex.testkit.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs {@code redis-server} as a child process in a temporary folder. */
final class LocalRedis implements Launcher {
  private final List<String> command;
  private final DataFolder folder = new DataFolder("dmutex-redis-");
  private @Nullable Process process;

  LocalRedis(List<String> command) {
    this.command = command;
  }

  @Override
  public void start() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.path().toFile())
            .redirectErrorStream(true)
            .redirectOutput(logFile().toFile());
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new IOException(
          "cannot run '" + command.get(0) + "'. Install Redis, or start a Docker engine", e);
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
  public void erase() throws IOException {
    folder.delete();
  }

  @Override
  public String log() throws IOException {
    return Files.readString(logFile());
  }

  private Path logFile() throws IOException {
    return folder.path().resolve("output.log");
  }
}
