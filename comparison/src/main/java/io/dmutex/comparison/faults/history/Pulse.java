package io.dmutex.comparison.faults.history;

import java.util.function.Consumer;

/** Records when this process did not run, so that a busy machine is not taken for a slow lock. */
public final class Pulse implements AutoCloseable {
  private static final long BEAT_MILLIS = 25;
  private static final long PAUSE_MICROS = 75_000;

  private final Thread thread;

  /** Starts to watch. */
  public Pulse(String process, Clock clock, Consumer<Event> events) {
    thread = new Thread(() -> beat(process, clock, events), "pulse");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private static void beat(String process, Clock clock, Consumer<Event> events) {
    long last = clock.now();
    try {
      while (true) {
        Thread.sleep(BEAT_MILLIS);
        long now = clock.now();
        if (now - last > PAUSE_MICROS) {
          events.accept(new Event.Paused(now, last, process));
        }
        last = now;
      }
    } catch (InterruptedException closed) {
      // The run is over.
    }
  }
}
