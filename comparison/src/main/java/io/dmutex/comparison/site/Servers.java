package io.dmutex.comparison.site;

import static java.util.stream.Collectors.joining;

import io.dmutex.comparison.subject.Family;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The reader's own servers, and those that are started when first asked for. */
public final class Servers implements AutoCloseable {
  private static final int REDLOCK_SERVERS = 3;

  private final Map<Family, String> uris = new EnumMap<>(Family.class);
  private final Map<Family, List<TestServer>> started = new EnumMap<>(Family.class);

  /** Uses these URIs, which {@link #checkOwn} returned, and starts any other family's servers. */
  public Servers(Map<Family, String> own) {
    uris.putAll(own);
  }

  /**
   * Returns the URI of a reader's own servers, with the scheme if that was left out.
   *
   * @throws IllegalArgumentException if the rivals or the proxies could not use it
   */
  public static String checkOwn(Family family, String text) {
    String given = text.strip().replaceFirst("^postgres://", "postgresql://");
    String uri = given.contains("://") ? given : family.scheme() + "://" + given;
    if (!MutexUri.parse(uri).scheme().equals(family.scheme()) || uri.contains("?")) {
      throw new IllegalArgumentException(
          "--%1$s takes a plain %1$s:// URI without options, which every subject can use"
              .formatted(family.scheme()));
    }
    return uri;
  }

  /** Returns the URI of a family's servers, without options. */
  public synchronized String uri(Family family) {
    return uris.computeIfAbsent(
        family,
        unused ->
            family == Family.POSTGRESQL
                ? processes(family).get(0).uri()
                : processes(family).stream()
                    .map(TestServer::address)
                    .collect(joining(",", family.scheme() + "://", "")));
  }

  /** Returns the processes that were started for a family. */
  public synchronized List<TestServer> processes(Family family) {
    return started.computeIfAbsent(family, Servers::start);
  }

  @Override
  public synchronized void close() {
    started.values().forEach(servers -> servers.forEach(TestServer::close));
  }

  private static List<TestServer> start(Family family) {
    return switch (family) {
      case REDIS -> List.of(redis());
      case REDLOCK -> Stream.generate(Servers::redis).limit(REDLOCK_SERVERS).toList();
      case ZOOKEEPER -> List.of(zooKeeper());
      case POSTGRESQL -> List.of(postgres());
      case PEERS -> List.of();
    };
  }

  private static TestServer redis() {
    return RedisServer.builder().local().arguments("--appendonly", "no").start();
  }

  /** With PostgreSQL's default durability, which the testkit turns off. */
  private static TestServer postgres() {
    return PostgresServer.builder().local().setting("fsync", "on").start();
  }

  private static TestServer zooKeeper() {
    return ZooKeeperServer.builder()
        .jvmOptions("-XX:TieredStopAtLevel=4", "-Xms1g", "-Xmx2g")
        // ZooKeeper's defaults. The testkit's eager sweeps would cost Curator its parent nodes.
        .property("znode.container.checkIntervalMs", "60000")
        .property("znode.container.maxPerMinute", "10000")
        .start();
  }
}
