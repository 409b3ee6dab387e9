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
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * The servers that a URI names. Whichever of them is not a standby is the primary. A deposed one
 * that is started again says the same of itself, so a client asks them all before it turns to a
 * server that it has not been using.
 */
final class UriDatabase implements Database {
  private final PostgresUri uri;
  private final Intervals intervals;
  private final Dialer dialer;

  /** Is tried first. It stays null where the URI has one host. */
  private volatile @Nullable Primary lastUsed;

  UriDatabase(PostgresUri uri, Intervals intervals, DaemonThreads threads) {
    this.uri = uri;
    this.intervals = intervals;
    dialer = new Dialer(intervals, threads);
  }

  @Override
  public Session connect() throws SQLException {
    Primary last = lastUsed;
    int first = last == null ? 0 : uri.addresses.indexOf(last.address());
    Map<Address, SQLException> failures = new LinkedHashMap<>();
    Map<Session, Primary> found = new LinkedHashMap<>();
    try {
      for (int i = 0; i < uri.addresses.size(); i++) {
        Address address = uri.addresses.get((first + i) % uri.addresses.size());
        Session session = null;
        try {
          session = Session.open(connect(address), /* lent= */ false, intervals);
          if (uri.addresses.size() == 1) {
            return session;
          }
          Primary primary = Primary.of(address, session);
          if (last != null && last.isSameServerAs(primary)) {
            lastUsed = primary;
            return session;
          } else if (last != null && last.hasReplaced(primary)) {
            throw new SQLException(
                "it has been replaced as the primary by %s, so stop it".formatted(last.address()));
          }
          found.put(session, primary);
        } catch (SQLException e) {
          if (session != null) {
            session.close();
          }
          failures.put(address, e);
          if (last != null && last.address().equals(address) && SqlFailures.isStandby(e)) {
            last = null; // It has stepped down, and so has no say in who follows it.
          }
        }
      }
      return takeOnlyPrimary(found, failures);
    } finally {
      found.keySet().forEach(Session::close);
    }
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

  /** Removes the chosen session from those that were found. */
  private Session takeOnlyPrimary(Map<Session, Primary> found, Map<Address, SQLException> failures)
      throws SQLException {
    Session session = found.keySet().stream().findFirst().orElseThrow(() -> refusal(failures));
    Primary chosen = Objects.requireNonNull(found.get(session));
    for (Primary other : found.values()) {
      if (!chosen.isSameServerAs(other)) {
        throw new SQLException(
            "%s and %s are both primaries, and each would grant every lock; stop the old one"
                .formatted(chosen.address(), other.address()),
            "08001");
      }
    }
    lastUsed = found.remove(session);
    return session;
  }

  private SQLException refusal(Map<Address, SQLException> failures) {
    StringJoiner reasons = new StringJoiner("; ");
    failures.forEach(
        (address, e) ->
            reasons.add((uri.addresses.size() > 1 ? address + ": " : "") + SqlFailures.reason(e)));
    String message = reasons.toString();
    if (uri.userMayBeSecret) {
      message = message.replace('"' + uri.properties.get("user") + '"', "(not shown)");
    }
    // A refused login counts for more than a server that is down.
    boolean denied = failures.values().stream().anyMatch(SqlFailures::isDenial);
    return new SQLException(message, denied ? SqlFailures.DENIED : "08001");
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
