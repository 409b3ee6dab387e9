package io.dmutex.comparison.messages;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Messages;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.speed.Round;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.MemberLocks;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.peer.internal.wire.Traffic.Kind;
import io.dmutex.testkit.proxy.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Clients on real sockets whose traffic is counted: by each member, or by the servers' proxies. */
final class MeteredGroup implements AutoCloseable {
  private static final int IDLE_ENTRIES = 10;
  private static final Duration QUIET = Duration.ofMillis(15);

  private record Watched(Locks client, Runnable onGrant) implements Locks {
    @Override
    public Named named(String name) {
      Named lock = client.named(name);
      return () -> {
        Held held = lock.acquire();
        onGrant.run();
        return held;
      };
    }

    @Override
    public void close() {
      client.close();
    }
  }

  private final Subject subject;
  private final Site site;
  private final List<PeerBackend> members = new ArrayList<>();
  private final Clients clients;

  MeteredGroup(Subject subject, int size, Servers servers, Duration lease) {
    this.subject = subject;
    if (subject.family() == Family.PEERS) {
      site = Site.direct(subject, servers, size, lease);
      clients = Clients.connect(this::member, site.uris());
    } else {
      site = Site.proxied(subject, servers, size, lease);
      clients = Clients.connect(subject, site.uris());
    }
  }

  /** Counts what is sent at rest, then the entries of one client, then those of all at once. */
  Messages measure(Duration rest, Duration round) throws InterruptedException {
    clients.awaitReady();
    long upkeepBefore = upkeep();
    long restingSince = System.nanoTime();
    Thread.sleep(rest.toMillis());
    double perSecond =
        (double) (upkeep() - upkeepBefore) * 1e9 / (double) (System.nanoTime() - restingSince);
    return new Messages(
        subject,
        site.uris().size(),
        /* simulated= */ false,
        idle(),
        loaded(round),
        members.isEmpty() ? null : perSecond);
  }

  @Override
  public void close() {
    clients.close();
    site.close();
  }

  /** Returns the median entry, since a client's pings and renewals fall into a few. */
  private Messages.Entry idle() throws InterruptedException {
    Locks.Named lock = clients.get(0).named(Names.unique());
    List<Count> entries = new ArrayList<>();
    Count before = settled();
    while (entries.size() < IDLE_ENTRIES) {
      lock.acquire().release();
      Count after = settled();
      entries.add(after.since(before));
      before = after;
    }
    entries.sort(Comparator.comparingLong(Count::bytes));
    return entries.get(IDLE_ENTRIES / 2).dividedBy(1, null);
  }

  private Messages.Entry loaded(Duration round) throws InterruptedException {
    BusySpell spell = new BusySpell();
    List<Locks> watched =
        clients.all().stream()
            .<Locks>map(one -> new Watched(one, () -> spell.granted(count())))
            .toList();
    if (new Round(Workload.CONTENDED, round.multipliedBy(2)).run(watched).overlaps() > 0) {
      throw new IllegalStateException("two clients held one lock");
    }
    return spell.perEntry(null);
  }

  /** Waits for the last message, which on a ring comes a lap or two after the release. */
  private Count settled() throws InterruptedException {
    Count now = count();
    Count earlier;
    do {
      earlier = now;
      Thread.sleep(QUIET.toMillis());
      now = count();
    } while (now.messages() != earlier.messages());
    return now;
  }

  private Count count() {
    Stream<Count> sent =
        members.stream()
            .map(PeerBackend::traffic)
            .map(one -> new Count(one.frames(Kind.MESSAGE), one.bytes(Kind.MESSAGE)));
    Stream<Count> relayed =
        site.proxies().stream()
            .map(FaultProxy::traffic)
            .map(one -> new Count(one.requests(), one.bytesToServer() + one.bytesToClient()));
    return Stream.concat(sent, relayed).reduce(Count.NOTHING, Count::plus);
  }

  private long upkeep() {
    return members.stream()
        .map(PeerBackend::traffic)
        .mapToLong(one -> one.frames(Kind.HEARTBEAT) + one.frames(Kind.UPKEEP))
        .sum();
  }

  private Locks member(String uri) {
    PeerBackend backend = PeerBackend.open(MutexUri.parse(uri), Router.DIRECT);
    members.add(backend);
    return new MemberLocks(MutexClients.of(backend), uri);
  }
}
