package io.dmutex.cli;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the built jar as cron would: through its script, in the POSIX locale, with a bare setup. */
@EnabledOnOs(OS.LINUX)
abstract class CliTestBase {
  static final Duration PATIENCE = Duration.ofSeconds(90);
  static final Path JAR = Path.of("target/dmutex.jar").toAbsolutePath();
  static final Path SCRIPT = Path.of("../scripts/dmutex").toAbsolutePath().normalize();

  /** Ends a script whose test has failed, when its folder is removed. */
  static final String IDLE = "while [ -d \"$PWD\" ]; do sleep 0.1; done";

  /** A child, an orphan and a process without our variables, none of which ends on TERM. */
  static final String STUBBORN =
      """
      exec 2> /dev/null
      (trap '' TERM; sleep 120 & echo $! >> pids)
      (trap '' TERM; exec env -i sleep 120) & echo $! >> pids
      trap 'echo TERM > told' TERM
      echo $$ >> pids
      echo > ready
      """
          + IDLE;

  /** The two ways to start the command, as a shell script spells them. */
  enum Start {
    SCRIPT("\"$DMUTEX\""),
    JAR("\"$JAVA_HOME/bin/java\" $DMUTEX_JAVA_OPTIONS -jar \"$DMUTEX_JAR\"");

    final String command;

    Start(String command) {
      this.command = command;
    }
  }

  final String name = "lock-" + UUID.randomUUID();

  @TempDir Path folder;

  private final List<Invocation> started = new ArrayList<>();

  @AfterEach
  void endWhatIsLeft() {
    for (Invocation invocation : started) {
      List<ProcessHandle> descendants = invocation.process().descendants().toList();
      invocation.process().destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
  }

  Invocation dmutex(String uri, String... args) {
    List<String> command = new ArrayList<>(List.of(SCRIPT.toString()));
    command.addAll(List.of(args));
    return start(uri, command);
  }

  /** Runs a shell script under the test's lock. */
  Invocation run(String uri, String script, String... options) {
    List<String> args = new ArrayList<>(List.of("run"));
    args.addAll(List.of(options));
    args.addAll(List.of(name, "--", "sh", "-c", script));
    return dmutex(uri, args.toArray(String[]::new));
  }

  /**
   * Runs a script in UTF-8, in which {@code "$DMUTEX"} is the command and {@code $LOCK} the lock.
   */
  Invocation shell(String uri, String script) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "script", ".sh"), script);
    return start(uri, List.of("bash", file.toString()));
  }

  Invocation start(String uri, List<String> command) {
    // A build that runs in the background has INT ignored, and would hand that down.
    List<String> line = new ArrayList<>(List.of("env", "--default-signal"));
    line.addAll(command);
    Path out = folder.resolve("out-" + started.size());
    Path err = folder.resolve("err-" + started.size());
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("DMUTEX", SCRIPT.toString());
    builder.environment().put("DMUTEX_JAR", JAR.toString());
    builder.environment().put("DMUTEX_JAVA_OPTIONS", ClassArchives.javaOptionsFor(uri));
    builder.environment().put("DMUTEX_URI", uri);
    builder.environment().put("LOCK", name);
    try {
      Invocation invocation = new Invocation(builder.start(), out, err);
      started.add(invocation);
      return invocation;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Hold hold(Backend backend) throws InterruptedException {
    return backend.client().mutex(name).acquire(PATIENCE);
  }

  Optional<MutexInfo> inspect(Backend backend) {
    return backend.client().admin().inspect(name);
  }

  void awaitWaiters(Backend backend, int count) {
    await(count + " waiters", () -> inspect(backend).map(MutexInfo::waiters).orElse(-1) == count);
  }

  boolean exists(String file) {
    return Files.exists(folder.resolve(file));
  }

  String read(String file) {
    return Invocation.read(folder.resolve(file));
  }

  void create(String file) throws IOException {
    Files.createFile(folder.resolve(file));
  }

  /** Waits until a script has written a whole line to the file, and returns it. */
  String awaitLine(String file) {
    await("a line in " + file, () -> exists(file) && read(file).endsWith("\n"));
    return read(file).strip();
  }

  /** Tells whether the process is there and no zombie, which nobody may collect in a container. */
  static boolean isRunning(String pid) {
    try {
      return !Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
    } catch (IOException gone) {
      return false;
    }
  }

  /** Returns those of the processes in the file {@code pids} that still run. */
  List<String> survivors() {
    return read("pids").lines().filter(CliTestBase::isRunning).toList();
  }

  /** Queues for the lock, causes the fault, and returns what still runs at the grant. */
  List<String> survivorsAtNextGrant(Backend backend, Runnable fault) {
    var survivors =
        backend
            .client()
            .mutex(name)
            .acquireAsync(PATIENCE)
            .thenApply(
                next -> {
                  try (next) {
                    return survivors();
                  }
                });
    awaitWaiters(backend, 1);
    fault.run();
    return survivors.join();
  }

  static void await(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .atMost(PATIENCE)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(50))
        .until(condition);
  }
}
