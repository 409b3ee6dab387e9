package io.dmutex.testkit.server;

import io.dmutex.testkit.proxy.FaultProxy;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL primary with an asynchronous standby, and nobody but the test to promote that. Its
 * URIs name both, so clients find whichever is the primary.
 */
public final class PostgresReplication extends Topology<PostgresServer> {
  private volatile int primary;

  /** The standby's way to the primary; null while there is no standby. */
  private volatile @Nullable FaultProxy link;

  private PostgresReplication() {}

  /** Starts both servers, and waits until the standby follows. */
  public static PostgresReplication start() {
    return start(PostgresServer.builder());
  }

  /** Does the same, with these settings on both servers. */
  public static PostgresReplication start(PostgresServer.Builder settings) {
    PostgresReplication topology = new PostgresReplication();
    topology.form(
        () -> {
          topology.add(settings.startNew(Source.LOCAL));
          topology.add(settings.create(Source.LOCAL));
          topology.linkStandby();
          topology.standby().startFirst();
        });
    return topology;
  }

  /** Returns the first server, or the one promoted last. */
  public PostgresServer primary() {
    return servers().get(primary);
  }

  /** Returns the other server. After a failover it is down, until {@link #rebuildStandby}. */
  public PostgresServer standby() {
    return servers().get(1 - primary);
  }

  /** Returns a JDBC URL that leads to whichever server is the primary. */
  public String jdbcUrl() {
    return primary().jdbcUrlAt(addresses(servers(), TestServer::address))
        + "&targetServerType=primary";
  }

  /** Lets the standby catch up with all that has been committed, and then makes it lag. */
  public void pauseReplication() {
    FaultProxy toPrimary = requireStandby();
    // A flushed commit takes the unflushed ones before it along.
    primary().sql("select pg_logical_emit_message(true, 'testkit', '')");
    String position = primary().sql("select pg_current_wal_flush_lsn()").get(0);
    await(
        "the standby has caught up",
        () -> isTrue(standby(), "pg_last_wal_replay_lsn() >= '" + position + "'"));
    toPrimary.refuse();
  }

  /** Ends the lag. */
  public void resumeReplication() {
    requireStandby().heal();
  }

  /** Kills the primary and promotes the standby. What that has not received is lost. */
  public void failOver() {
    FaultProxy toPrimary = requireStandby();
    primary().kill();
    toPrimary.close();
    link = null;
    standby().sql("select pg_promote(wait => false)");
    await("the standby is promoted", () -> isTrue(standby(), "not pg_is_in_recovery()"));
    primary = servers().indexOf(standby());
    primary().follow(0);
  }

  /** Replaces the other server's data by a copy of the primary's, and waits until it follows. */
  public void rebuildStandby() {
    linkStandby();
    standby().restartEmpty();
    awaitReady();
  }

  @Override
  public void close() {
    super.close();
    closeLink();
  }

  @Override
  String uriWith(Function<TestServer, String> address) {
    return primary().uriAt(addresses(servers(), address));
  }

  @Override
  boolean isReady() {
    return link == null
        || awake(servers()).size() < 2
        || isTrue(primary(), "exists (select from pg_stat_replication where state = 'streaming')");
  }

  /** A deposed primary stays down, since it would come back as a second primary. */
  @Override
  List<PostgresServer> inStartOrder() {
    return link == null ? List.of(primary()) : List.of(primary(), standby());
  }

  private void linkStandby() {
    closeLink();
    FaultProxy toPrimary = primary().newProxy();
    link = toPrimary;
    standby().follow(toPrimary.port());
  }

  private void closeLink() {
    FaultProxy old = link;
    if (old != null) {
      old.close();
    }
  }

  private FaultProxy requireStandby() {
    FaultProxy toPrimary = link;
    if (toPrimary == null) {
      throw new IllegalStateException(this + " has no standby: call rebuildStandby()");
    }
    return toPrimary;
  }

  private static boolean isTrue(PostgresServer server, String condition) {
    return server.sql("select " + condition).equals(List.of("t"));
  }
}
