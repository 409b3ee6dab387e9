package io.dmutex.comparison.scale;

import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.ThisJvm;
import io.dmutex.comparison.worker.Worker;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One backend for the scale runs: its own servers, and a client in a JVM that is weighed. */
final class Rig implements AutoCloseable {
  private static final int MEMBERS = 3;
  private static final long POLL_MILLIS = 250;

  /** In Lua, which can spell the byte 255. The marker's key also has a record of each hold. */
  private static final String COUNT_REDIS_ENTRIES =
      """
      local token, state = 'dmutex:\\255token', 'dmutex:\\255state'
      local keys = redis.call('DBSIZE') - redis.call('EXISTS', token, state)
      return keys + redis.call('ZCOUNT', state, '(0', '+inf')
      """;

  private static final String WEIGH_TABLES =
      """
      select sum(pg_total_relation_size(oid)) from pg_class
      where relnamespace = 'dmutex'::regnamespace and relkind = 'r'
      """;

  /** Returns the bytes on the heap of the worker's JVM. */
  record Weigh() implements Task<Long> {
    @Override
    public Long run(Clients clients) {
      return ThisJvm.liveHeap();
    }

    @Override
    public Class<Long> answerType() {
      return Long.class;
    }
  }

  private final Subject subject;
  private final Duration lease;
  private final Servers servers = new Servers(Map.of());
  private final Worker client;

  /** A group's other members, the coordinator among them. */
  private final @Nullable Worker peers;

  /** The options are for the client's JVM alone. */
  Rig(Subject subject, Plan plan, String... jvmOptions) {
    this.subject = subject;
    lease = plan.effort().lease();
    client =
        new Worker(
            subject, Stream.concat(plan.jvmOptions().stream(), Stream.of(jvmOptions)).toList());
    peers = subject.family() == Family.PEERS ? new Worker(subject, plan.jvmOptions()) : null;
  }

  Subject subject() {
    return subject;
  }

  /** Connects, and uses some names so that classes, pools and buffers are there from the start. */
  Rig start(int warmUpNames) throws InterruptedException {
    List<String> uris = Site.direct(subject, servers, MEMBERS, lease).uris();
    if (peers != null) {
      peers.connect(uris.subList(0, MEMBERS - 1));
    }
    client.connect(uris.subList(MEMBERS - 1, MEMBERS));
    if (client.awaitReady()) {
      throw new IllegalStateException("the member that was to be measured leads");
    }
    client.run(new ManyNames(subject, warmUpNames));
    return this;
  }

  Scale run(ScaleTask strain) throws InterruptedException {
    return client.run(strain);
  }

  /** For a group, reports whichever heap grew more: the client's or the coordinator's. */
  Scale useNames(int size) throws InterruptedException {
    long peersBefore = peers == null ? 0 : peers.run(new Weigh());
    Scale own = client.run(new ManyNames(subject, size));
    Long tableBytes = tableBytes();
    long heap =
        peers == null
            ? own.heapBytes()
            : Math.max(own.heapBytes(), peers.run(new Weigh()) - peersBefore);
    return new Scale(
        subject,
        own.strain(),
        size,
        own.seconds(),
        own.cpuMicrosEach(),
        heap,
        own.threads(),
        own.faults() + awaitEmptyServer(),
        null,
        null,
        tableBytes);
  }

  @Override
  public String toString() {
    return subject + " at scale";
  }

  @Override
  public void close() {
    client.close();
    if (peers != null) {
      peers.close();
    }
    servers.close();
  }

  /** On ZooKeeper a name's parent goes a little later, so this waits as long as they dwindle. */
  private long awaitEmptyServer() throws InterruptedException {
    long left = leftOnServer();
    long deadline = System.nanoTime() + lease.toNanos();
    while (left > 0 && deadline - System.nanoTime() > 0) {
      Thread.sleep(POLL_MILLIS);
      long earlier = left;
      left = leftOnServer();
      if (left < earlier) {
        deadline = System.nanoTime() + lease.toNanos();
      }
    }
    return left;
  }

  private @Nullable Long tableBytes() {
    if (subject.family() != Family.POSTGRESQL) {
      return null;
    }
    PostgresServer server = (PostgresServer) servers.processes(subject.family()).get(0);
    return Long.valueOf(server.sql(WEIGH_TABLES).get(0));
  }

  private long leftOnServer() {
    return servers.processes(subject.family()).stream().mapToLong(Rig::entries).sum();
  }

  /** Counts what belongs to single locks. A token counter and a marker serve all names. */
  static long entries(TestServer server) {
    if (server instanceof RedisServer redis) {
      return Long.parseLong(redis.command("EVAL", COUNT_REDIS_ENTRIES, "0").get(0));
    }
    if (server instanceof PostgresServer postgres) {
      return Long.parseLong(postgres.sql("select count(*) from dmutex.attempts").get(0));
    }
    return ((ZooKeeperServer) server)
        .nodes().stream()
            .filter(path -> path.startsWith("/dmutex/") && !path.contains("%marker"))
            .count();
  }
}
