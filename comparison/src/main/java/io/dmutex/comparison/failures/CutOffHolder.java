package io.dmutex.comparison.failures;

import static java.util.Objects.requireNonNull;

import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.MemberLocks;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A holder's packets vanish while another client waits. Is it told before the other is granted? */
final class CutOffHolder extends Trial {
  private final List<FaultProxy> cable = new ArrayList<>();
  private @Nullable Clients holder;
  private @Nullable Clients others;

  CutOffHolder(Subject subject, Duration lease, Servers servers) {
    super(subject, Failure.Fault.CUT_OFF_HOLDER, lease, servers);
  }

  @Override
  void prepare() throws InterruptedException {
    afterwards(() -> cable.forEach(FaultProxy::close));
    List<String> uris = uris();
    List<String> allButLast = uris.subList(0, uris.size() - 1);
    if (isGroup()) {
      String last = uris.get(uris.size() - 1);
      // Either end of a pair may dial, so the cable needs a proxy for each direction.
      Router outward = through(allButLast);
      Router inward = through(List.of(last));
      others = connect(uri -> member(uri, inward), allButLast);
      holder = connect(uri -> member(uri, outward), List.of(last));
    } else {
      Site site = Site.proxied(subject, servers(), 1, lease);
      cable.addAll(site.proxies());
      others = connect(subject::connect, allButLast);
      holder = connect(subject::connect, site.uris());
    }
    others.awaitReady();
    holder.awaitReady();
  }

  @Override
  Failure strike() throws InterruptedException {
    CompletableFuture<Long> told = new CompletableFuture<>();
    requireNonNull(holder)
        .get(0)
        .named(name)
        .acquire()
        .onLoss(() -> told.complete(System.nanoTime()));
    Job<Long> grant = succeed(requireNonNull(others).get(0));
    letItQueue();
    long cutAt = System.nanoTime();
    Faults.all(cable).cut();
    Double granted = secondsUntil(grant, cutAt);
    Double toldAfter = told.isDone() ? seconds(cutAt, told.join()) : null;
    Faults.all(cable).heal();
    return new Failure(subject, fault, granted, toldAfter, null);
  }

  /** Returns a router that puts a part of the cable in front of each of these members. */
  private Router through(List<String> members) {
    Map<Address, Address> detours = new HashMap<>();
    for (String uri : members) {
      Address self =
          Address.parse(MutexUri.parse(uri).option("self").orElseThrow(), Address.PORT_REQUIRED);
      FaultProxy proxy = FaultProxy.to(self.host(), self.port());
      cable.add(proxy);
      detours.put(self, new Address(proxy.host(), proxy.port()));
    }
    return member -> detours.getOrDefault(member, member);
  }

  private static Locks member(String uri, Router router) {
    return new MemberLocks(MutexClients.of(PeerBackend.open(MutexUri.parse(uri), router)), uri);
  }
}
