package io.dmutex.testkit.server;

import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.util.List;
import java.util.Map;

/** One client's own way to a {@link Topology}: a proxy in front of each server. */
public final class Route implements AutoCloseable {
  private final String uri;
  private final Map<TestServer, FaultProxy> proxies;

  Route(String uri, Map<TestServer, FaultProxy> proxies) {
    this.uri = uri;
    this.proxies = proxies;
  }

  /** Returns a URI whose client uses only these proxies, also for servers that it discovers. */
  public String uri() {
    return uri;
  }

  /** Returns the links to all the servers at once. */
  public Faults faults() {
    return Faults.all(proxies());
  }

  /** Returns the proxies, in the order of {@link Topology#servers()}. */
  public List<FaultProxy> proxies() {
    return List.copyOf(proxies.values());
  }

  /** Returns the link to one server. */
  public FaultProxy to(TestServer server) {
    FaultProxy proxy = proxies.get(server);
    if (proxy == null) {
      throw new IllegalArgumentException(server + " is not part of this topology");
    }
    return proxy;
  }

  /** Closes the proxies. */
  @Override
  public void close() {
    proxies.values().forEach(FaultProxy::close);
  }
}
