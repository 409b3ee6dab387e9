package io.dmutex.testkit.contract;

import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Ready harnesses. Each takes over the servers that it is given, and closes them. */
public final class Harnesses {
  private Harnesses() {}

  /**
   * For one Redis server.
   *
   * @param options more URI options, as in {@code client=jedis}; may be empty
   */
  public static Harness of(RedisServer server, String options) {
    return new Harness() {
      @Override
      public Site newSite() {
        FaultProxy proxy = server.newProxy();
        return Site.proxied(
            server.uri(proxy) + "?" + options, server.uri() + "?" + options, List.of(proxy));
      }

      @Override
      public Set<Exemption> exemptions() {
        return Set.of(Exemption.REDIS_PRIMARY_LOSES_KEY);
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
        return server.command("KEYS", "*");
      }

      @Override
      public void close() {
        server.close();
      }
    };
  }

  /** For one ZooKeeper server. Its tokens are transaction ids, so it never restarts empty. */
  public static Harness of(ZooKeeperServer server, String options) {
    return new Harness() {
      @Override
      public Site newSite() {
        FaultProxy proxy = server.newProxy();
        return Site.proxied(
            server.uri(proxy) + "?" + options, server.uri() + "?" + options, List.of(proxy));
      }

      @Override
      public Duration lease() {
        return Duration.ofSeconds(5);
      }

      @Override
      public void restart() {
        server.restart();
      }

      @Override
      public List<String> stored() {
        return server.nodes();
      }

      @Override
      public void close() {
        server.close();
      }
    };
  }
}
