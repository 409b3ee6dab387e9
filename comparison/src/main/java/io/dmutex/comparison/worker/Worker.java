package io.dmutex.comparison.worker;

import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.testkit.process.ChildJvm;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** A JVM that runs some of one subject's clients and does {@linkplain Task tasks} with them. */
public final class Worker implements AutoCloseable {
  static final JsonMapper JSON = new JsonMapper();

  /** What begins a line of the protocol, since libraries may print too. */
  static final String MARK = "@worker ";

  static final String BUSY = "busy";
  static final String DONE = "done ";
  static final String FAILED = "failed ";
  static final String CONNECT = "connect";
  static final String EXIT = "exit";

  /** Undoes the testkit's options for short-lived children, to get a JVM as services have it. */
  private static final List<String> AS_A_SERVICE =
      List.of("-XX:TieredStopAtLevel=4", "-XX:-UseSerialGC", "-XX:+UseG1GC", "-Xms256m", "-Xmx1g");

  /** The URIs go through a pipe, as a command line would show their passwords. */
  record Connect(Subject subject, List<String> uris) {}

  record AwaitReady() implements Task<Boolean> {
    @Override
    public Boolean run(Clients clients) throws InterruptedException {
      clients.awaitReady();
      return clients.all().stream().anyMatch(Locks::leads);
    }

    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }

  private final Subject subject;
  private final ChildJvm jvm;

  /** Starts a JVM for a subject, without waiting for it. */
  public Worker(Subject subject, List<String> jvmOptions) {
    this.subject = subject;
    List<String> options = Stream.concat(AS_A_SERVICE.stream(), jvmOptions.stream()).toList();
    jvm = ChildJvm.start(options, WorkerMain.class);
  }

  /** Returns the subject. */
  public Subject subject() {
    return subject;
  }

  /** Replaces the worker's clients, without waiting for their backend. */
  public void connect(List<String> uris) throws InterruptedException {
    ask(CONNECT, new Connect(subject, uris), Boolean.class);
  }

  /** Waits until its clients are ready, and tells whether one of them leads a group. */
  public boolean awaitReady() throws InterruptedException {
    return run(new AwaitReady());
  }

  /** Returns the task's answer, or throws {@link IllegalStateException} with its failure. */
  public <A> A run(Task<A> task) throws InterruptedException {
    return ask(task.getClass().getName(), task, task.answerType());
  }

  /** Ends the JVM as {@code kill -9} does. */
  public void kill() {
    jvm.kill();
  }

  /** Lets the JVM end by itself, so that a profiler in it can write its file. */
  @Override
  public void close() {
    try (jvm) {
      if (jvm.isAlive()) {
        jvm.send(EXIT);
        jvm.awaitExit();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private <A> A ask(String kind, Object order, Class<A> answerType) throws InterruptedException {
    jvm.send(kind + " " + JSON.writeValueAsString(order));
    String line;
    do {
      line = jvm.await(MARK);
    } while (line.equals(BUSY));
    if (line.startsWith(FAILED)) {
      throw new IllegalStateException(
          JSON.readValue(line.substring(FAILED.length()), String.class));
    }
    return JSON.readValue(line.substring(DONE.length()), answerType);
  }
}
