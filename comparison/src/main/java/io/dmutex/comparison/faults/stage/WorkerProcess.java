package io.dmutex.comparison.faults.stage;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.worker.Defect;
import io.dmutex.comparison.faults.worker.Message;
import io.dmutex.comparison.faults.worker.Worker;
import io.dmutex.testkit.process.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The JVM on one seat. Each start gives it a new name: {@code w2.3} is seat 2's third. */
public final class WorkerProcess {
  /** How long a worker may take to start or obey: dozens of JVMs may be starting at once. */
  public static final Duration PATIENCE = Duration.ofMinutes(5);

  private record Life(ChildJvm jvm, Thread listener) {}

  private final Stage stage;
  private final History history;
  private final int number;
  private Seat seat;
  private final BlockingQueue<Message.Done> replies = new LinkedBlockingQueue<>();
  private int starts;
  private volatile @Nullable Life life;
  private volatile boolean doomed;

  WorkerProcess(Stage stage, int number, Seat seat) {
    this.stage = stage;
    this.number = number;
    this.seat = seat;
    history = stage.history;
  }

  /** Returns its present name. */
  public String name() {
    return "w" + number + "." + starts;
  }

  /** Returns the names of its contenders, without the threads that join them for a turn. */
  public List<String> contenders() {
    return IntStream.range(0, Worker.THREADS)
        .mapToObj(i -> Event.Ask.contender(name(), i))
        .toList();
  }

  /** Returns its way to the backend. */
  public Seat seat() {
    return seat;
  }

  /** Starts a JVM, and waits until that has opened its client. */
  public void start() throws InterruptedException {
    starts++;
    doomed = false;
    String name = name();
    ChildJvm jvm =
        ChildJvm.start(
            List.of(
                "-Xmx64m",
                "-cp", // The last one counts.
                seat.classPath(),
                "-Dorg.slf4j.simpleLogger.logFile=" + fileNamed(name + ".log"),
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSSX"),
            Worker.class);
    Thread listener = new Thread(() -> listen(jvm, name), "worker-" + name);
    life = new Life(jvm, listener);
    listener.start();
    tell(
        new Message.Setup(
            name,
            history.clock().origin(),
            stage.seed + name.hashCode(),
            stage.lease.toMillis(),
            uri(),
            seat.detours(),
            seat.holds(),
            stage.defect));
    order(Message.Verb.OPEN);
  }

  /** Starts a JVM with other settings, after the last one was killed. */
  public void start(Seat changed) throws InterruptedException {
    seat = changed;
    start();
  }

  /** Returns the process id of its present JVM. */
  public long pid() {
    return life().jvm().pid();
  }

  /** Kills the JVM, and waits until its last words are in the history. */
  public void kill() throws InterruptedException {
    dismiss();
    life().listener().join();
  }

  /** Closes the client, and then ends the JVM. */
  public void shutDown() throws InterruptedException {
    order(Message.Verb.CLOSE);
    kill();
  }

  /** Stops the JVM with SIGSTOP, and returns the time just before. */
  public long freeze() throws InterruptedException {
    long before = history.now();
    life().jvm().freeze();
    return before;
  }

  /** Lets the JVM go on that was frozen at that time. */
  public void resume(long frozenAt) throws InterruptedException {
    life().jvm().resume();
    history.add(new Event.Frozen(history.now(), frozenAt, name()));
  }

  /** Has it ask for a lock only in that form from now on; without one, in any again. */
  public void focus(String lock, @Nullable Form form) {
    tell(new Message.Focus(lock, form));
  }

  /** Lets a pinned hold end. */
  public void letGo(String hold) {
    tell(new Message.LetGo(hold));
  }

  /** Gives an order, waits until it is done, and returns what the worker found. */
  public List<String> order(Message.Verb verb, String... arguments) throws InterruptedException {
    long before = history.now();
    tell(new Message.Order(verb, List.of(arguments)));
    Message.Done done = replies.poll(PATIENCE.toSeconds(), SECONDS);
    if (done == null) {
      throw new IllegalStateException(name() + " did not " + verb + " in " + PATIENCE);
    }
    if (done.at() < before || done.at() > history.now()) {
      throw new IllegalStateException("The JVMs of this machine do not share a monotonic clock");
    }
    return done.findings();
  }

  /** Saves what its threads are doing beside the history, to explain a hang. */
  public void dumpThreads() throws IOException, InterruptedException {
    ChildJvm jvm = life().jvm();
    if (jvm.isAlive()) {
      jvm.resume();
      jvm.signal("QUIT");
      Thread.sleep(500); // The JVM does not say when its dump is complete.
    }
    List<String> dump =
        jvm.output().lines().filter(line -> !line.startsWith(Worker.PREFIX)).toList();
    Files.write(fileNamed(name() + ".threads"), dump);
  }

  void dismiss() {
    if (life != null && !doomed) {
      doomed = true;
      history.add(new Event.Killed(history.now(), name()));
      life().jvm().close();
    }
  }

  synchronized void tell(Message message) {
    try {
      life().jvm().send(message.toLine());
    } catch (UncheckedIOException dead) {
      // If it was not killed, its listener reports that.
    }
  }

  private String uri() {
    long millis = stage.lease.toMillis();
    long lease = stage.defect == Defect.STRETCHES_THE_LEASE ? 20 * millis : millis;
    return seat.withOptions("lease=" + lease + "ms&timeout=" + millis + "ms").uri();
  }

  private void listen(ChildJvm jvm, String name) {
    try {
      while (true) {
        handle(Message.parse(nextLine(jvm)));
      }
    } catch (InterruptedException | RuntimeException e) {
      if (!doomed) {
        String reason = e.toString().lines().findFirst().orElse("");
        history.add(new Event.Failed(history.now(), name, reason));
      }
    }
  }

  private static String nextLine(ChildJvm jvm) throws InterruptedException {
    while (jvm.isAlive()) {
      try {
        return jvm.await(Worker.PREFIX);
      } catch (IllegalStateException silentOrEnded) {
        // A frozen worker may be silent for longer than a child is expected to be.
      }
    }
    return jvm.await(Worker.PREFIX);
  }

  private void handle(Message message) {
    if (message instanceof Message.Report report) {
      history.add(report.event());
    } else if (message instanceof Message.Read read) {
      stage.serve(this, read);
    } else if (message instanceof Message.Write write) {
      stage.serve(this, write);
    } else {
      replies.add((Message.Done) message);
    }
  }

  private Path fileNamed(String name) {
    return history.file().resolveSibling(name);
  }

  private Life life() {
    return Objects.requireNonNull(life);
  }
}
