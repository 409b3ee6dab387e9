package io.dmutex.spring.metrics;

import io.dmutex.MutexEvent;
import io.dmutex.MutexListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Turns one client's events, which arrive one at a time, into one registry's meters. */
final class Recorder implements MutexListener {
  private static final int MAX_LABELS = 100;

  private final MeterRegistry registry;
  private final Tags common;
  private final Map<String, Meters> byLabel = new HashMap<>();

  Recorder(MeterRegistry registry, Tags common) {
    this.registry = registry;
    this.common = common;
  }

  @Override
  public void onEvent(MutexEvent event) {
    String label = event.label().isEmpty() ? "none" : event.label();
    boolean fits = byLabel.size() < MAX_LABELS || byLabel.containsKey(label);
    byLabel.computeIfAbsent(fits ? label : "other", Meters::new).add(event);
  }

  /** The counters exist from a label's first event, so that a first loss shows as an increase. */
  private final class Meters {
    private final Tags tags;
    private final Map<MutexEvent.Type, Timer> timers = new EnumMap<>(MutexEvent.Type.class);
    private final Map<MutexEvent.Type, Counter> counters = new EnumMap<>(MutexEvent.Type.class);
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicInteger held = new AtomicInteger();

    Meters(String label) {
      tags = common.and("label", label);
      count(MutexEvent.Type.TIMED_OUT, "dmutex.timeouts", "Waits that ended with the lock busy");
      count(MutexEvent.Type.BUSY, "dmutex.skips", "Single attempts that found the lock busy");
      count(MutexEvent.Type.LOST, "dmutex.losses", "Holds lost before their release");
      watch(waiting, "dmutex.waiting", "Acquisitions under way in this process");
      watch(held, "dmutex.held", "Holds open in this process");
    }

    void add(MutexEvent event) {
      switch (event.type()) {
        case WAITING -> waiting.incrementAndGet();
        case RELEASED, LOST -> end(held, event, "dmutex.hold", "Time from grant to end");
        default -> end(waiting, event, "dmutex.wait", "Time from asking to the outcome");
      }
      if (event.type() == MutexEvent.Type.GRANTED) {
        held.incrementAndGet();
      }
      Counter counter = counters.get(event.type());
      if (counter != null) {
        counter.increment();
      }
    }

    private void end(AtomicInteger open, MutexEvent event, String name, String description) {
      // It may have begun before the binding.
      open.updateAndGet(count -> Math.max(0, count - 1));
      timers
          .computeIfAbsent(
              event.type(),
              type ->
                  Timer.builder(name)
                      .description(description)
                      .tags(tags.and("outcome", type.name().toLowerCase(Locale.ROOT)))
                      .register(registry))
          .record(event.elapsed());
    }

    private void count(MutexEvent.Type type, String name, String description) {
      counters.put(
          type, Counter.builder(name).description(description).tags(tags).register(registry));
    }

    private void watch(AtomicInteger value, String name, String description) {
      Gauge.builder(name, value::get).description(description).tags(tags).register(registry);
    }
  }
}
