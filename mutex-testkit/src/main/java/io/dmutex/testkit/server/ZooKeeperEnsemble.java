package io.dmutex.testkit.server;

import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Three ZooKeeper servers, each in a JVM of its own. A member's {@code restart()} returns before it
 * has rejoined; {@link #awaitReady()} waits for that. Unless {@code syncLimit} is set, members give
 * a silent one up after 50 ticks, which is five seconds by default.
 */
public final class ZooKeeperEnsemble extends Topology<ZooKeeperServer> {
  private static final int SIZE = 3;

  /** How one member reaches another when that one leads. */
  private record Link(int follower, int leader, FaultProxy proxy) {}

  private final List<Link> links = new CopyOnWriteArrayList<>();

  private ZooKeeperEnsemble() {}

  /** Starts the servers, and waits until they have a leader. */
  public static ZooKeeperEnsemble start() {
    return start(ZooKeeperServer.builder());
  }

  /** Does the same, with these settings on every server. */
  public static ZooKeeperEnsemble start(ZooKeeperServer.Builder settings) {
    ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble();
    ensemble.form(() -> ensemble.addMembers(settings));
    ensemble.leader().declareNew();
    return ensemble;
  }

  /**
   * Waits until exactly one of the servers that are neither stopped nor frozen leads, and returns
   * it.
   */
  public ZooKeeperServer leader() {
    List<ZooKeeperServer> found = new CopyOnWriteArrayList<>();
    await(
        "there is one leader",
        () -> {
          List<ZooKeeperServer> leaders = inMode("leader");
          return leaders.size() == 1 && found.addAll(leaders);
        });
    return found.get(0);
  }

  /** Returns the servers that follow a leader now. */
  public List<ZooKeeperServer> followers() {
    return inMode("follower");
  }

  /** Restarts one member at a time, the leader last, and waits for each to rejoin. */
  public void rollingRestart() {
    ZooKeeperServer leader = leader();
    List<ZooKeeperServer> order = new ArrayList<>(servers());
    order.remove(leader);
    order.add(leader);
    for (ZooKeeperServer member : order) {
      member.restart();
      awaitReady();
    }
  }

  /**
   * Returns the links that carry writes and sessions between one member and the others. Cut them,
   * and clients still reach a member that no longer reaches the quorum. Votes in elections pass.
   */
  public Faults quorumLinks(ZooKeeperServer member) {
    int index = servers().indexOf(member);
    if (index < 0) {
      throw new IllegalArgumentException(member + " is not part of " + this);
    }
    return Faults.all(
        links.stream()
            .filter(link -> link.follower() == index || link.leader() == index)
            .map(Link::proxy)
            .toList());
  }

  @Override
  public void close() {
    super.close();
    links.forEach(link -> link.proxy().close());
  }

  @Override
  String uriWith(Function<TestServer, String> address) {
    return servers().get(0).uriAt(addresses(servers(), address));
  }

  @Override
  boolean isReady() {
    return inMode("leader").size() == 1 && followers().size() == awake(servers()).size() - 1;
  }

  private void addMembers(ZooKeeperServer.Builder settings) {
    List<Integer> quorumPorts = Stream.generate(Ports::free).limit(SIZE).toList();
    List<Integer> electionPorts = Stream.generate(Ports::free).limit(SIZE).toList();
    for (int self = 0; self < SIZE; self++) {
      Map<String, String> config = new HashMap<>(Map.of("initLimit", "200", "syncLimit", "50"));
      for (int other = 0; other < SIZE; other++) {
        int port = quorumPorts.get(other);
        if (other != self) {
          // Each member has its own list of the others, so each link can have its own proxy.
          FaultProxy proxy = FaultProxy.to(Ports.LOOPBACK, port);
          // A follower may dial before its leader listens. A reset would spoil the election, and
          // the next would begin only after initLimit.
          proxy.awaitTarget(Duration.ofSeconds(5));
          links.add(new Link(self, other, proxy));
          port = proxy.port();
        }
        config.put(
            "server." + (other + 1), Ports.LOOPBACK + ":" + port + ":" + electionPorts.get(other));
      }
      add(settings.startMember(self + 1, config));
    }
  }

  private List<ZooKeeperServer> inMode(String mode) {
    return awake(servers()).stream()
        .filter(server -> server.command("srvr").contains("Mode: " + mode))
        .toList();
  }
}
