package io.dmutex.redis.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Hint;
import io.dmutex.redis.internal.transport.Inbox;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** One client's attempts: starts them, beats for them, and brings them their hints. */
public final class Locks {
  /** More would leave the server too little time between heartbeats at the default lease. */
  private static final int MOST_ATTEMPTS = 250_000;

  private static final long DEAF_POLL = MILLISECONDS.toNanos(50);
  private static final long STRAGGLERS_GRACE = MILLISECONDS.toNanos(250);

  private final Wiring wiring;
  private final List<Store> stores = new ArrayList<>();
  private final Roster roster = new Roster(this::pollWhileDeaf);
  private final AtomicLong lastTicket = new AtomicLong();
  private boolean polling;

  /** Uses the queue protocol on one router, and Redlock on several. */
  public Locks(Wiring wiring, List<Router> routers) {
    this.wiring = wiring;
    Retries retries = new Retries(wiring);
    for (Router router : routers) {
      Inbox inbox = new Inbox(wiring, router, new Mail(stores.size()));
      stores.add(new Store(stores.size(), wiring, router, inbox, retries));
    }
  }

  /** Begins to connect. Call it on the loop. */
  public void start() {
    stores.forEach(store -> store.inbox().start());
    wiring.loop().after(wiring.pace().heartbeat(), this::beat);
  }

  /** Starts an attempt. Call it on any thread. */
  public Ticket request(Attempt attempt) {
    Contender contender =
        stores.size() == 1
            ? new QueueContender(attempt, roster, stores.get(0))
            : new RedlockContender(attempt, roster, stores, nextTicket());
    wiring.loop().execute(() -> admit(contender));
    return contender;
  }

  /** Gives releases a moment to reach the servers that a majority did not wait for. Blocks. */
  public void awaitStragglers() {
    long deadline = System.nanoTime() + STRAGGLERS_GRACE;
    while (roster.hasStragglers()
        && deadline - System.nanoTime() > 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
  }

  /** Closes every connection. Call it on the loop. */
  public void close() {
    for (Store store : stores) {
      store.inbox().close();
      store.router().close();
    }
  }

  private void admit(Contender contender) {
    if (roster.size() >= MOST_ATTEMPTS) {
      contender.attempt.refused(
          RedisFailure.of(
              RedisFailure.Kind.DENIED,
              "one client may hold or wait for at most " + MOST_ATTEMPTS + " locks at a time"));
    } else {
      roster.add(contender);
      contender.start();
    }
  }

  private long nextTicket() {
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return lastTicket.updateAndGet(last -> Math.max(last + 1, micros));
  }

  private void beat() {
    wiring.loop().after(wiring.pace().heartbeat(), this::beat);
    long now = System.nanoTime();
    roster.all().forEach(contender -> contender.beat(now));
    if (roster.size() > 0) {
      stores.forEach(store -> store.router().recheck());
    }
    if (roster.hasWaiters()) {
      stores.forEach(store -> store.inbox().probe());
    }
  }

  /** Stands in for the hints while there is no subscription, or channels are denied. */
  private void pollWhileDeaf() {
    if (polling || !roster.hasWaiters() || stores.stream().allMatch(s -> s.inbox().isHearing())) {
      return;
    }
    polling = true;
    stores.forEach(store -> store.inbox().keepOpen());
    wiring
        .loop()
        .after(
            DEAF_POLL,
            () -> {
              polling = false;
              stores.stream().filter(store -> !store.inbox().isHearing()).forEach(this::poll);
              pollWhileDeaf();
            });
  }

  private void poll(Store store) {
    roster.firstWaiters().forEach(waiter -> waiter.poll(store));
  }

  /** What one store's inbox brings. */
  private final class Mail implements Inbox.Listener {
    private final int index;

    Mail(int index) {
      this.index = index;
    }

    @Override
    public void hinted(Hint hint) {
      Contender contender = roster.find(hint.name(), hint.id());
      if (contender != null) {
        contender.hinted(stores.get(index), hint);
      } else if (hint.token() != 0) {
        UnwantedGrant.giveBack(stores.get(index), hint);
      }
    }

    /** Finding the new primary can take a heartbeat, so its holders cannot wait for another. */
    @Override
    public void failedOver() {
      roster.all().forEach(contender -> contender.poll(stores.get(index)));
    }

    @Override
    public void hearingChanged() {
      if (stores.get(index).inbox().isHearing()) {
        poll(stores.get(index));
      } else {
        pollWhileDeaf();
      }
    }
  }
}
