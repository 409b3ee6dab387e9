package io.dmutex.comparison.failures;

import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One fault, on servers and clients that are there for it alone. */
abstract class Trial {
  /** A subject that has not recovered after so many leases is reported as such. */
  private static final int LEASES_OF_PATIENCE = 4;

  private static final int MEMBERS = 3;
  private static final long RETRY_MILLIS = 50;

  final Subject subject;
  final Failure.Fault fault;
  final Duration lease;
  final String name = Names.unique();
  private final Servers servers;
  private final Deque<Runnable> cleanUp = new ArrayDeque<>();

  Trial(Subject subject, Failure.Fault fault, Duration lease, Servers servers) {
    this.fault = fault;
    this.subject = subject;
    this.lease = lease;
    this.servers = servers;
  }

  /** Starts what is needed, and waits until it is ready. */
  abstract void prepare() throws InterruptedException;

  /** Brings the fault about, and watches what follows. */
  abstract Failure strike() throws InterruptedException;

  final Trial prepared() throws InterruptedException {
    prepare();
    return this;
  }

  /** Ends whatever was started. */
  final Trial ended() {
    while (!cleanUp.isEmpty()) {
      cleanUp.pop().run();
    }
    return this;
  }

  @Override
  public final String toString() {
    return subject + ", " + fault;
  }

  final void afterwards(Runnable step) {
    cleanUp.push(step);
  }

  final Servers servers() {
    return servers;
  }

  final boolean isGroup() {
    return subject.family() == Family.PEERS;
  }

  /** Returns the URIs of a group of three, or of two clients. */
  final List<String> uris() {
    return Site.direct(subject, servers, isGroup() ? MEMBERS : 2, lease).uris();
  }

  final Clients connect(Function<String, Locks> how, List<String> uris) {
    Clients clients = Clients.connect(how, uris);
    afterwards(clients::close);
    return clients;
  }

  final Worker spawn(List<String> uris) throws InterruptedException {
    Worker worker = new Worker(subject, List.of("-XX:TieredStopAtLevel=1", "-Xms32m"));
    afterwards(worker::close);
    afterwards(worker::kill);
    worker.connect(uris);
    return worker;
  }

  /** Starts to ask for the lock, again after each error, and returns when it is granted. */
  final Job<Long> succeed(Locks client) {
    return Job.call(
        "the next holder",
        () -> {
          while (true) {
            try {
              Locks.Held held = client.named(name).acquire();
              long grantedAt = System.nanoTime();
              held.release();
              return grantedAt;
            } catch (RuntimeException outage) {
              Thread.sleep(RETRY_MILLIS);
            }
          }
        });
  }

  /** Gives a successor time to join the queue. */
  final void letItQueue() throws InterruptedException {
    Thread.sleep(lease.toMillis() / 20);
  }

  /** Returns the time from the fault to the successor's grant, or null if none comes. */
  final @Nullable Double secondsUntil(Job<Long> grant, long faultAt) throws InterruptedException {
    return grant
        .within(lease.multipliedBy(LEASES_OF_PATIENCE))
        .map(grantedAt -> seconds(faultAt, grantedAt))
        .orElse(null);
  }

  static double seconds(long from, long to) {
    if (to - from < 0) {
      throw new IllegalStateException("two clients held one lock before the fault");
    }
    return (double) (to - from) / 1e9;
  }
}
