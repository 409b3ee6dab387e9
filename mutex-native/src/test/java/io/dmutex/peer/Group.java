package io.dmutex.peer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.peer.internal.wire.Traffic;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A list of members on free loopback ports, and the clients that a test starts in this JVM. */
public final class Group implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Scheme scheme;
  private final String options;
  private final List<Address> addresses;
  private final Map<Integer, MutexClient> members = new ConcurrentHashMap<>();
  private final Map<MutexClient, PeerBackend> backends = new ConcurrentHashMap<>();
  private final List<MutexClient> clients = new ArrayList<>();

  /** Starts nobody yet. The options go into every URI. */
  public Group(Scheme scheme, int size, String options) {
    this.scheme = scheme;
    this.options = options;
    addresses =
        Stream.generate(Ports::free)
            .limit(size)
            .sorted()
            .map(port -> new Address(Ports.LOOPBACK, port))
            .toList();
  }

  /** Starts every member, and waits until they all grant in one view. */
  public static Group started(Scheme scheme, int size, String options) {
    Group group = new Group(scheme, size, options);
    group.startAll();
    return group;
  }

  public static String listOf(List<?> addresses) {
    return addresses.stream().map(Object::toString).collect(joining(","));
  }

  /** Returns what the client's check says of a topic, once the group is granting. */
  public static String finding(MutexClient client, String topic) {
    return detail(MutexClients.check(client), topic);
  }

  private static String detail(List<Finding> findings, String topic) {
    return findings.stream()
        .filter(finding -> finding.topic().equals(topic))
        .findFirst()
        .orElseThrow()
        .detail();
  }

  /** Asserts that a wait fails with that cause, rather than run out. */
  public static void assertRefused(MutexClient client, String cause) {
    try (client) {
      assertThat(client.mutex("lock").acquireAsync(Duration.ofDays(1)))
          .failsWithin(TIMEOUT)
          .withThrowableThat()
          .havingCause()
          .isInstanceOf(MutexUnavailableException.class)
          .withMessageContaining(cause)
          .withMessageNotContaining("hunter");
    }
  }

  /** Returns a member's options for TLS. */
  public static String tls(Certificates certificates) {
    return "%s&cert-file=%s&key-file=%s"
        .formatted(
            certificates.trustOptions(),
            certificates.serverCertFile(),
            certificates.serverKeyFile());
  }

  public static void awaitView(MutexClient client, int size) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(20))
        .ignoreExceptions()
        .until(() -> finding(client, "members").startsWith(size + " of "));
  }

  public List<Address> addresses() {
    return addresses;
  }

  public String guestUri() {
    return scheme + "://" + listOf(addresses) + "?" + options;
  }

  public String memberUri(int slot) {
    return guestUri() + "&self=" + addresses.get(slot);
  }

  public void startAll() {
    startWithoutWaiting();
    awaitFullView();
  }

  public void startWithoutWaiting() {
    IntStream.range(0, addresses.size()).forEach(this::start);
  }

  public void awaitFullView() {
    members.values().forEach(member -> awaitView(member, addresses.size()));
  }

  public MutexClient start(int slot) {
    return start(slot, Router.DIRECT);
  }

  public MutexClient start(int slot, Router router) {
    MutexClient member = connect(memberUri(slot), router);
    members.put(slot, member);
    return member;
  }

  public MutexClient member(int slot) {
    return members.get(slot);
  }

  /** Returns the member that is so many places after the leader, round the ring. */
  public MutexClient afterLeader(int places) {
    // Asks the backend, since the client's trial lock would add to the counts of messages.
    List<Finding> findings = backends.get(member(0)).admin().check().join();
    int leader = addresses.indexOf(Address.parse(detail(findings, "leader"), 0));
    List<Integer> ranks = new ArrayList<>(IntStream.range(0, addresses.size()).boxed().toList());
    ranks.add(0, ranks.remove(leader));
    return member(ranks.get(places));
  }

  public MutexClient guest() {
    return connect(guestUri());
  }

  /** Opens any client, to be closed with the group. */
  public MutexClient connect(String uri) {
    return connect(uri, Router.DIRECT);
  }

  public MutexClient connect(String uri, Router router) {
    return connect(PeerBackend.open(MutexUri.parse(uri), router));
  }

  public synchronized MutexClient connect(PeerBackend backend) {
    MutexClient client = MutexClients.of(backend);
    backends.put(client, backend);
    clients.add(0, client);
    return client;
  }

  /** Returns how many frames of a kind all the clients have sent. */
  public synchronized long sent(Traffic.Kind kind) {
    return backends.values().stream().mapToLong(backend -> backend.traffic().frames(kind)).sum();
  }

  @Override
  public synchronized void close() {
    clients.forEach(MutexClient::close);
    clients.clear();
  }
}
