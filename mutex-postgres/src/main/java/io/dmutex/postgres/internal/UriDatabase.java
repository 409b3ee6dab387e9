package io.dmutex.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.lease.Intervals;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.postgresql.Driver;

/** The servers that a URI names. Whichever of them is not a standby is the primary. */
final class UriDatabase implements Database {
  private final PostgresUri uri;
  private final Intervals intervals;
  private final Dialer dialer;

  /** The server that answered last, which is tried first. */
  private volatile int preferred;

  UriDatabase(PostgresUri uri, Intervals intervals, DaemonThreads threads) {
    this.uri = uri;
    this.intervals = intervals;
    dialer = new Dialer(intervals, threads);
  }

  @Override
  public Session connect() throws SQLException {
    List<SQLException> failures = new ArrayList<>();
    List<String> reasons = new ArrayList<>();
    int first = preferred;
    for (int i = 0; i < uri.addresses.size(); i++) {
      int index = (first + i) % uri.addresses.size();
      Address address = uri.addresses.get(index);
      try {
        Session session = Session.open(connect(address), /* lent= */ false, intervals);
        preferred = index;
        return session;
      } catch (SQLException e) {
        failures.add(e);
        reasons.add((uri.addresses.size() > 1 ? address + ": " : "") + SqlFailures.reason(e));
      }
    }
    String message = String.join("; ", reasons);
    if (uri.userMayBeSecret) {
      message = message.replace('"' + uri.properties.get("user") + '"', "(not shown)");
    }
    // A refused login counts for more than a server that is down.
    throw new SQLException(
        message, failures.stream().anyMatch(SqlFailures::isDenial) ? SqlFailures.DENIED : "08001");
  }

  @Override
  public String describe() {
    return uri.addresses.stream()
        .map(Address::toString)
        .collect(joining(",", "PostgreSQL at ", ""));
  }

  @Override
  public void close() {
    dialer.close();
  }

  private Connection connect(Address address) throws SQLException {
    Properties properties = driverDefaults(intervals);
    properties.putAll(uri.properties);
    if (uri.password != null) {
      properties.put("password", uri.password.current());
    }
    properties.put("targetServerType", "any");
    properties.put("loginTimeout", "0"); // Or the driver would connect on a thread of its own.
    String url = "jdbc:postgresql://" + address + "/" + URLEncoder.encode(uri.databaseName, UTF_8);
    return dialer.dial(address, properties, () -> new Driver().connect(url, properties));
  }

  /** Returns the driver's options for a connection of the client's own. */
  static Properties driverDefaults(Intervals intervals) {
    String seconds = String.valueOf(NANOSECONDS.toSeconds(intervals.connectTimeout()));
    Properties properties = new Properties();
    properties.put("ApplicationName", "dmutex");
    properties.put("connectTimeout", seconds);
    properties.put("socketTimeout", seconds);
    // Saves a round trip.
    properties.put("assumeMinServerVersion", "14");
    return properties;
  }
}
