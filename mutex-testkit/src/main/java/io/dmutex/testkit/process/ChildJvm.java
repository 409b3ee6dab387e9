package io.dmutex.testkit.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.testkit.internal.Leftovers;
import io.dmutex.testkit.internal.Signals;
import io.dmutex.testkit.internal.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A separate JVM on this JVM's class path. The test talks to it in lines of UTF-8 on its standard
 * input and output, and can kill it or freeze it as an operating system would. It is killed when it
 * is closed or this JVM ends. Freezing needs a Unix-like system.
 */
public final class ChildJvm implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final Duration LAST_OUTPUT = Duration.ofSeconds(5);
  private static final int TRANSCRIPT_LIMIT = 64 * 1024;

  /** Short-lived children spend most of their time starting. */
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Xshare:auto",
          "-Xmx256m",
          "-Dfile.encoding=UTF-8",
          "-Dstdout.encoding=UTF-8");

  private final String name;
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();
  private final StringBuilder transcript = new StringBuilder();
  private final CountDownLatch openStreams = new CountDownLatch(2);
  private volatile @Nullable Process process;
  private boolean closed;

  private ChildJvm(String name) {
    this.name = name;
  }

  /** Starts the class's {@code main} method, without waiting for it. */
  public static ChildJvm start(Class<?> mainClass, String... arguments) {
    return start(List.of(), mainClass, arguments);
  }

  /** Starts the class's {@code main} method with more options for the JVM. */
  public static ChildJvm start(List<String> jvmOptions, Class<?> mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(jvmOptions);
    command.add(mainClass.getName());
    command.addAll(List.of(arguments));
    ChildJvm child = new ChildJvm(mainClass.getSimpleName());
    Leftovers.add(child);
    child.launch(command);
    return child;
  }

  /** Returns the child's process id. */
  public long pid() {
    return process().pid();
  }

  /** Returns whether the child has not ended. A frozen child is alive. */
  public boolean isAlive() {
    return process().isAlive();
  }

  /** Writes one line to the child's standard input. A frozen child reads it when it resumes. */
  public void send(String line) {
    try {
      Writer input = process().outputWriter(UTF_8);
      input.write(line + "\n");
      input.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(failure("does not read its input"), e);
    }
  }

  /**
   * Skips the child's output up to the next line with this prefix, and returns the rest of that
   * line without spaces around it.
   *
   * @throws IllegalStateException with all that the child printed, if it ends first or takes 90 s
   */
  public String await(String prefix) throws InterruptedException {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (true) {
      Optional<String> line = lines.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (line == null) {
        throw new IllegalStateException(failure("has not printed '" + prefix + "'"));
      }
      if (line.isEmpty()) {
        lines.add(line);
        throw new IllegalStateException(
            failure("ended without printing '" + prefix + "', with exit code " + awaitExit()));
      }
      if (line.get().startsWith(prefix)) {
        return line.get().substring(prefix.length()).strip();
      }
    }
  }

  /**
   * Waits up to 90 s for the child to end, and returns its exit code. By then {@link #output} has
   * the child's last lines, unless a process that it started keeps its output open.
   */
  public int awaitExit() throws InterruptedException {
    if (!process().waitFor(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
      throw new IllegalStateException(failure("has not ended"));
    }
    boolean unused = openStreams.await(LAST_OUTPUT.toNanos(), TimeUnit.NANOSECONDS);
    return process().exitValue();
  }

  /** Returns the end of what the child has printed, on standard output and standard error. */
  public String output() {
    synchronized (transcript) {
      return transcript.toString();
    }
  }

  /** Ends the child as {@code kill -9} does, and waits until it is gone. */
  public void kill() {
    // Through the handle, which leaves the output open for what the child printed last.
    process().toHandle().destroyForcibly();
    process().onExit().join();
  }

  /** Stops all the child's threads with SIGSTOP. Its connections stay open. */
  public void freeze() throws InterruptedException {
    signal("STOP");
  }

  /** Lets a frozen child go on. */
  public void resume() throws InterruptedException {
    signal("CONT");
  }

  /** Sends a signal by its name, such as {@code TERM} or {@code INT}. */
  public void signal(String signal) throws InterruptedException {
    if (!Signals.send(process(), signal)) {
      throw new IllegalStateException(failure("could not be sent SIG" + signal));
    }
  }

  /** Kills the child, if it has not ended. */
  @Override
  public synchronized void close() {
    closed = true;
    if (process != null) {
      kill();
    }
    Leftovers.remove(this);
  }

  @Override
  public String toString() {
    return "ChildJvm[" + name + "]";
  }

  private synchronized void launch(List<String> command) {
    if (closed) {
      throw new IllegalStateException("The JVM is shutting down");
    }
    try {
      Process started = new ProcessBuilder(command).start();
      process = started;
      Threads.start("child-output", () -> read(started.inputReader(UTF_8), true));
      Threads.start("child-errors", () -> read(started.errorReader(UTF_8), false));
    } catch (IOException e) {
      close();
      throw new UncheckedIOException("Cannot start " + this, e);
    }
  }

  private void read(BufferedReader stream, boolean standardOutput) {
    try (stream) {
      for (String line = stream.readLine(); line != null; line = stream.readLine()) {
        remember(line);
        if (standardOutput) {
          lines.add(Optional.of(line));
        }
      }
    } catch (IOException e) {
      remember(e.toString());
    }
    openStreams.countDown();
    if (standardOutput) {
      lines.add(Optional.empty());
    }
  }

  private void remember(String line) {
    synchronized (transcript) {
      transcript.append(line).append('\n');
      if (transcript.length() > 2 * TRANSCRIPT_LIMIT) {
        transcript.delete(0, transcript.length() - TRANSCRIPT_LIMIT);
      }
    }
  }

  private String failure(String what) {
    return this + " " + what + ". Its output:\n" + output();
  }

  private Process process() {
    return Objects.requireNonNull(process);
  }
}
