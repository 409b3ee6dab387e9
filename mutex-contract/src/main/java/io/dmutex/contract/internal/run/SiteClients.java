package io.dmutex.contract.internal.run;

import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;

import io.dmutex.MutexClient;
import io.dmutex.contract.Harness;
import io.dmutex.contract.Site;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The three clients of one site. */
final class SiteClients implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** Dozens of clients that start at once would take the processor from others' renewals. */
  private static final Semaphore STARTING = new Semaphore(2);

  final Site site;

  private final Harness harness;
  private final @Nullable SiteClients shared;
  private final Map<Integer, MutexClient> own = new ConcurrentHashMap<>();

  /** Uses the shared second and third client, unless they are members of a group. */
  SiteClients(Harness harness, @Nullable SiteClients shared) {
    this.harness = harness;
    this.site = harness.newSite();
    boolean same = shared != null && shared.site.uris().get(1).equals(site.uris().get(1));
    this.shared = same && !site.clientsAreMembers() ? shared : null;
  }

  String uri(int index) {
    String timing =
        "lease=%dms&timeout=%dms".formatted(harness.lease().toMillis(), TIMEOUT.toMillis());
    return Uris.with(site.uris().get(index), timing);
  }

  MutexClient get(int index) {
    return index > 0 && shared != null ? shared.get(index) : Objects.requireNonNull(own.get(index));
  }

  /** Opens the site's own clients, and waits until the backend grants to each. */
  void open() throws InterruptedException {
    int count = shared == null ? site.uris().size() : 1;
    for (int index = 0; index < count; index++) {
      connect(index);
    }
    for (MutexClient client : own.values()) {
      warmUp(client);
    }
  }

  MutexClient connect(int index) throws InterruptedException {
    STARTING.acquire();
    try {
      MutexClient client = harness.connect(uri(index));
      own.put(index, client);
      return client;
    } finally {
      STARTING.release();
    }
  }

  void closeClients() {
    own.values().stream()
        .map(client -> Task.run(client::close))
        .toList()
        .forEach(closing -> closing.result().join());
  }

  @Override
  public void close() {
    try (site) {
      site.faults().ifPresent(Faults::heal);
      closeClients();
    }
  }

  static void warmUp(MutexClient client) throws InterruptedException {
    // A cold JVM may lose its first hold, which is no case's concern.
    client
        .mutex("warm-up-" + UUID.randomUUID())
        .acquire(MAX_WAIT)
        .releaseAsync()
        .exceptionally(lost -> null)
        .join();
  }
}
