package io.dmutex.spring.metrics;

import io.dmutex.MutexClient;
import io.dmutex.MutexListener;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reports a client's waits, holds, time-outs, skips and losses to Micrometer, with or without
 * Spring: {@code new MutexMetrics(client).bindTo(registry)}. Acquisitions are counted from then on.
 *
 * <p>Lock names are unbounded and may be personal data, so they are never tags. The tag {@code
 * label} is the {@linkplain io.dmutex.MutexOptions#withLabel label}: {@code none} if there is none,
 * and {@code other} for all but the first 100.
 */
public final class MutexMetrics implements MeterBinder, AutoCloseable {
  private final MutexClient client;
  private final Tags tags;
  private final Map<MeterRegistry, MutexListener> listeners = new ConcurrentHashMap<>();

  /** Measures the client. */
  public MutexMetrics(MutexClient client) {
    this(client, Tags.empty());
  }

  /** Measures the client, with tags that tell it from others in the same registry. */
  public MutexMetrics(MutexClient client, Iterable<Tag> tags) {
    this.client = Objects.requireNonNull(client, "client");
    this.tags = Tags.of(tags);
  }

  /** Starts reporting to the registry, unless it does already. */
  @Override
  public void bindTo(MeterRegistry registry) {
    MutexListener recorder = new Recorder(registry, tags);
    if (listeners.putIfAbsent(registry, recorder) == null) {
      client.addListener(recorder);
    }
  }

  /** Stops reporting. The client stays open. */
  @Override
  public void close() {
    listeners.values().forEach(client::removeListener);
  }
}
