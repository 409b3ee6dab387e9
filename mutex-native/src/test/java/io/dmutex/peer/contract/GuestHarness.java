package io.dmutex.peer.contract;

import io.dmutex.contract.Exemption;
import io.dmutex.contract.Harness;
import io.dmutex.contract.Site;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.FaultProxy;
import java.util.List;
import java.util.Set;

/** Every client is a guest of one group of three. */
final class GuestHarness implements Harness {
  private final Scheme scheme;
  private final Group group;

  GuestHarness(Scheme scheme) {
    this.scheme = scheme;
    group = Group.started(scheme, 3, "secret=s3&lease=" + lease());
  }

  @Override
  public Site newSite() {
    List<FaultProxy> proxies =
        group.addresses().stream()
            .map(member -> FaultProxy.to(member.host(), member.port()))
            .toList();
    return Site.proxied(
        uri(proxies.stream().map(FaultProxy::address).toList()), uri(group.addresses()), proxies);
  }

  @Override
  public Set<Exemption> exemptions() {
    return MemberHarness.exemptionsOf(scheme);
  }

  @Override
  public void restartEmpty() {
    group.close();
    group.startAll();
  }

  @Override
  public void close() {
    group.close();
  }

  private String uri(List<?> addresses) {
    return scheme + "://" + Group.listOf(addresses) + "?secret=s3";
  }
}
