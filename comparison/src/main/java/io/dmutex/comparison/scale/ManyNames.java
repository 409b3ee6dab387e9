package io.dmutex.comparison.scale;

import io.dmutex.MutexClient;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Subject;

/** One client takes and frees many different locks. What the server keeps is counted apart. */
record ManyNames(Subject subject, int size) implements ScaleTask {
  @Override
  public Scale run(MutexClient client) throws Exception {
    Gauge gauge = new Gauge();
    gauge.time(() -> Flood.useNames(client, size));
    gauge.weigh();
    return gauge.result(
        subject, Scale.Strain.NAMES, size, client.admin().list("", 1000).size(), null);
  }
}
