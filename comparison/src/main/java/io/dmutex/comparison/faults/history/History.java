package io.dmutex.comparison.faults.history;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The events of one run, written to a file of JSON lines in the order in which they arrive. */
public final class History implements AutoCloseable {
  /** Format 2 added {@link Event.Withheld}, and format 3 holds of any {@link Form}. */
  private static final int FORMAT = 3;

  private final Clock clock = new Clock(System.nanoTime());
  private final List<Event> events = new ArrayList<>();
  private final Path file;
  private final Writer out;
  private boolean closed;

  /** Starts the clock and the file {@code history.jsonl} in a folder, which it creates. */
  public History(Path folder, String target, long seed, Duration lease) throws IOException {
    file = Files.createDirectories(folder).resolve("history.jsonl");
    out = Files.newBufferedWriter(file);
    add(new Event.Started(0, FORMAT, target, seed, Clock.micros(lease), Instant.now().toString()));
  }

  /**
   * Reads a history back.
   *
   * @throws IllegalArgumentException if the file is not one
   */
  public static List<Event> read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException(file + " is not a file; give the path of a history.jsonl");
    }
    List<Event> events;
    try (Stream<String> lines = Files.lines(file)) {
      events =
          lines
              .filter(line -> !line.isBlank())
              .map(line -> JsonMapper.shared().readValue(line, Event.class))
              .toList();
    } catch (JacksonException | UncheckedIOException e) {
      throw new IllegalArgumentException(file + " is not a history: " + e.getMessage(), e);
    }
    if (events.isEmpty()
        || !(events.get(0) instanceof Event.Started started
            && started.format() >= 1
            && started.format() <= FORMAT)) {
      throw new IllegalArgumentException(file + " is not a history of format 1 to " + FORMAT);
    }
    return events;
  }

  /** Returns the run's clock. */
  public Clock clock() {
    return clock;
  }

  /** Returns the time on the run's clock. */
  public long now() {
    return clock.now();
  }

  /** Returns the file, which is complete once this is closed. */
  public Path file() {
    return file;
  }

  /** Records an event, unless the history is closed. */
  public synchronized void add(Event event) {
    if (closed) {
      return;
    }
    events.add(event);
    notifyAll();
    try {
      out.write(JsonMapper.shared().writeValueAsString(event) + "\n");
      out.flush(); // So that a run that is interrupted can still be checked.
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file, e);
    }
  }

  /** Returns the place of the next event, for {@link #await}. */
  public synchronized int mark() {
    return events.size();
  }

  /** Shows each event from a mark on to a test, and tells whether one passed in time. */
  public synchronized boolean await(int mark, Duration patience, Predicate<Event> test)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    for (int next = mark; ; next++) {
      while (next == events.size()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          return false;
        }
        NANOSECONDS.timedWait(this, left);
      }
      if (test.test(events.get(next))) {
        return true;
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    add(new Event.Finished(now()));
    closed = true;
    out.close();
  }
}
