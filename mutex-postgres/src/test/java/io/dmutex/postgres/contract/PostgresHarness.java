package io.dmutex.postgres.contract;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Site;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.TestServer;
import java.util.List;

/**
 * One server.
 *
 * @param entrance what clients connect to: the server, or a pooler in front of it
 */
record PostgresHarness(PostgresServer server, TestServer entrance) implements Harness {
  @Override
  public Site newSite() {
    FaultProxy proxy = entrance.newProxy();
    return Site.proxied(entrance.uri(proxy), entrance.uri(), List.of(proxy));
  }

  @Override
  public void restart() {
    server.restart();
  }

  @Override
  public void restartEmpty() {
    server.restartEmpty();
  }

  @Override
  public List<String> stored() {
    return server.sql(
        "select encode(name, 'escape') from dmutex.attempts"
            + " union select encode(name, 'escape') from dmutex.horizons");
  }

  @Override
  public void close() {
    entrance.close();
    server.close();
  }
}
