package io.dmutex.redis.internal.redlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.config.RestartWait;
import io.dmutex.internal.lease.LeaseAttempt;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.internal.lease.Operation;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.script.Marker;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.spi.RestartWaitException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** What one client's Redlock attempts share: the servers, and what it knows of their restarts. */
public final class Redlock implements LeaseDriver.Protocol {
  static final Operation VOTE = new Operation("vote", true);
  static final Operation SEAL = new Operation("seal", false);
  static final Operation ADOPT = new Operation("adopt", true);

  /** How long a majority with a newly doubted server waits to hear of the others' leases. */
  private static final long DOUBT_GRACE = MILLISECONDS.toNanos(250);

  private static final long CLOSE_GRACE = MILLISECONDS.toNanos(250);

  final ClientContext context;
  private final List<Router> servers;
  private final AtomicLong lastTicket = new AtomicLong();

  /**
   * How many attempts have ended, but are still leaving a server that is slower than a majority.
   */
  final AtomicInteger leaving = new AtomicInteger();

  /** Takes the servers in the order of the deployment's addresses. */
  public Redlock(ClientContext context, List<Router> servers) {
    this.context = context;
    this.servers = servers;
  }

  @Override
  public LeaseAttempt newAttempt(LeaseDriver driver, LockRequest request, LockListener listener) {
    return new RedlockAttempt(this, driver, request, listener);
  }

  /** Gives releases a moment to reach the servers that a majority did not wait for. Blocks. */
  public void awaitLeaving() {
    long deadline = System.nanoTime() + CLOSE_GRACE;
    while (leaving.get() > 0
        && deadline - System.nanoTime() > 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
  }

  int size() {
    return servers.size();
  }

  /** Returns a waiter's place in the order of all waiters, by this machine's wall clock. */
  long nextTicket() {
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return lastTicket.updateAndGet(last -> Math.max(last + 1, micros));
  }

  /**
   * Returns from when a server's votes count. One that forgot a hold may have forgotten its lease
   * too. The others remember it, so the wait lasts for the longest that any of them knew by then.
   */
  long restartWaitEnd(int server) {
    Marker.Doubt doubt = doubtOf(server);
    long longest = context.intervals().lease();
    for (Router other : servers) {
      for (Marker.Lease lease : other.markers().only().leases()) {
        if (doubt.since() - lease.since() > 0) {
          longest = Math.max(longest, lease.nanos());
        }
      }
    }
    RestartWait wait = context.settings().client().restartWait();
    long end = doubt.since() + wait.full(Duration.ofNanos(longest)).toNanos();
    return doubt.waitLeft() > 0 && doubt.waitEnds() - end > 0 ? doubt.waitEnds() : end;
  }

  RestartWaitException restartWait(int server) {
    Deployment deployment = context.deployment();
    String heading = deployment.server(deployment.addresses().get(server)).heading();
    return doubtOf(server).explain(heading, restartWaitEnd(server) - System.nanoTime());
  }

  /** Returns how much longer a majority with this server should wait for the others to answer. */
  long graceLeft(int server) {
    return servers.get(server).markers().changedAt() + DOUBT_GRACE - System.nanoTime();
  }

  private Marker.Doubt doubtOf(int server) {
    return servers.get(server).markers().only().doubt();
  }
}
