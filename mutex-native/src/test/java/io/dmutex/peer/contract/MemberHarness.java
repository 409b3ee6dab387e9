package io.dmutex.peer.contract;

import io.dmutex.MutexClient;
import io.dmutex.contract.Exemption;
import io.dmutex.contract.Harness;
import io.dmutex.contract.Site;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Each site is a group of three. The list names a proxy for each member, but the second and third
 * go round those to reach each other, so the proxies carry the first member's links alone.
 */
final class MemberHarness implements Harness {
  private final Scheme scheme;
  private final AtomicInteger sites = new AtomicInteger();
  private final Map<Address, Address> shortcuts = new ConcurrentHashMap<>();

  MemberHarness(Scheme scheme) {
    this.scheme = scheme;
  }

  static Set<Exemption> exemptionsOf(Scheme scheme, Exemption... others) {
    Set<Exemption> all = EnumSet.of(Exemption.NO_STORAGE, others);
    if (scheme == Scheme.TOKEN_RING) {
      all.add(Exemption.TOKEN_RING);
    }
    return all;
  }

  @Override
  public Site newSite() {
    List<Address> listed = new ArrayList<>(new Group(scheme, 3, "").addresses());
    // The lowest address usually leads, and the member that suffers should not always be that one.
    Collections.rotate(listed, sites.getAndIncrement());
    List<FaultProxy> proxies = new ArrayList<>();
    List<String> uris = new ArrayList<>();
    for (Address self : listed) {
      Address real = new Address(Ports.LOOPBACK, Ports.free());
      if (!uris.isEmpty()) {
        shortcuts.put(self, real);
      }
      proxies.add(FaultProxy.to(real.host(), real.port(), self.port()));
      uris.add(
          "%s://%s?secret=s3&self=%s&listen=%s"
              .formatted(scheme, Group.listOf(listed), self, real));
    }
    return Site.members(
        uris,
        Faults.all(proxies),
        () -> {
          proxies.forEach(FaultProxy::close);
          listed.forEach(shortcuts::remove);
        });
  }

  /**
   * Some ninety members share this JVM. At the usual lease, one that gets no processor for half a
   * second during a case's stall is taken for dead.
   */
  @Override
  public Duration lease() {
    return Duration.ofSeconds(5);
  }

  @Override
  public MutexClient connect(String text) {
    MutexUri uri = MutexUri.parse(text);
    if (!shortcuts.containsKey(Address.parse(uri.option("self").orElseThrow(), 0))) {
      return MutexClient.connect(text);
    }
    return MutexClients.of(PeerBackend.open(uri, to -> shortcuts.getOrDefault(to, to)));
  }

  @Override
  public Set<Exemption> exemptions() {
    return exemptionsOf(scheme, Exemption.NO_SERVERS);
  }
}
