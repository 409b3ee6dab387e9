package io.dmutex.comparison.site;

import static java.util.stream.Collectors.joining;

import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The URIs of one subject's clients, and the proxies that their traffic passes, if any. */
public final class Site implements AutoCloseable {
  private final List<FaultProxy> proxies = new ArrayList<>();
  private final boolean proxied;
  private final List<String> uris;

  private Site(Subject subject, Servers servers, int clients, Duration lease, boolean proxied) {
    this.proxied = proxied;
    String options = "?lease=" + lease.toMillis() + "ms";
    uris =
        subject.family() == Family.PEERS
            ? members(subject, clients, options)
            : Collections.nCopies(clients, routed(subject.family(), servers) + options);
  }

  /** Returns a site whose clients reach their servers, or each other, with nothing between. */
  public static Site direct(Subject subject, Servers servers, int clients, Duration lease) {
    return new Site(subject, servers, clients, lease, false);
  }

  /** Returns a site in which every connection passes one proxy. */
  public static Site proxied(Subject subject, Servers servers, int clients, Duration lease) {
    return new Site(subject, servers, clients, lease, true);
  }

  /** Returns a URI for each client. Members come in the order of their addresses. */
  public List<String> uris() {
    return uris;
  }

  /** Returns a proxy for each server or member, or none. */
  public List<FaultProxy> proxies() {
    return List.copyOf(proxies);
  }

  /** Delays all traffic by so much in each direction. */
  public void delay(Duration oneWay) {
    for (Direction direction : Direction.values()) {
      Faults.all(proxies).delay(direction, oneWay);
    }
  }

  @Override
  public void close() {
    proxies.forEach(FaultProxy::close);
  }

  private String routed(Family family, Servers servers) {
    String uri = servers.uri(family);
    MutexUri parts = MutexUri.parse(uri);
    String hosts =
        parts.addresses(family.defaultPort()).stream()
            .map(server -> entrance(server).toString())
            .collect(joining(","));
    int from = uri.indexOf(parts.authority(), Math.max(uri.indexOf("//"), uri.lastIndexOf('@')));
    return uri.substring(0, from) + hosts + uri.substring(from + parts.authority().length());
  }

  private List<String> members(Subject subject, int count, String options) {
    Map<Address, Address> listening = new TreeMap<>(Comparator.comparingInt(Address::port));
    for (int i = 0; i < count; i++) {
      Address real = new Address(Ports.LOOPBACK, Ports.free());
      listening.put(entrance(real), real);
    }
    String list = listening.keySet().stream().map(Address::toString).collect(joining(","));
    return listening.entrySet().stream()
        .map(
            member ->
                "%s://%s%s&self=%s&listen=%s"
                    .formatted(subject, list, options, member.getKey(), member.getValue()))
        .toList();
  }

  private Address entrance(Address target) {
    if (!proxied) {
      return target;
    }
    FaultProxy proxy = FaultProxy.to(target.host(), target.port());
    proxies.add(proxy);
    return new Address(proxy.host(), proxy.port());
  }
}
