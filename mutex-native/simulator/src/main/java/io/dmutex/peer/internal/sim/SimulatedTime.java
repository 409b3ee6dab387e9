package io.dmutex.peer.internal.sim;

import io.dmutex.internal.concurrent.Clock;
import java.util.PriorityQueue;

/** True time, in nanoseconds from zero, and what is due to happen. No process can read it. */
public final class SimulatedTime implements Clock {
  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long now;
  private long scheduled;

  SimulatedTime() {}

  @Override
  public long now() {
    return now;
  }

  /** Runs the action after the delay. Actions that are due together run in the order given. */
  public void after(long delay, Runnable action) {
    events.add(new Event(now + delay, scheduled++, action));
  }

  /** Lets so much time pass. */
  public void advance(long nanos) {
    long end = now + nanos;
    while (!events.isEmpty() && events.element().time() <= end) {
      Event event = events.remove();
      now = event.time();
      event.action().run();
    }
    now = end;
  }
}
