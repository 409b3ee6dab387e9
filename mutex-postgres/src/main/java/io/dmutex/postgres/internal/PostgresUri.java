package io.dmutex.postgres.internal;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.RestartWait;
import io.dmutex.internal.config.RotatingSecret;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.text.Durations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;

/** A URI as libpq or pgjdbc would read it, with this library's options beside the driver's. */
public final class PostgresUri {
  static final Set<String> SCHEMES = Set.of("postgresql", "postgres", "jdbc:postgresql");

  private static final int DEFAULT_PORT = 5432;
  private static final Pattern STRAY_PASSWORD = Pattern.compile("(?i)password\\s*=");

  /** Shown in messages. The client always looks for the primary, whatever the last one says. */
  private static final List<String> OWN_OPTIONS =
      List.of(
          "schema",
          "fence-timeout",
          RestartWait.OPTION,
          "user",
          "password",
          "password-file",
          "sslmode",
          "target_session_attrs");

  final List<Address> addresses;
  final String databaseName;

  /** The driver's options, by its own names. */
  final Map<String, String> properties = new HashMap<>();

  final @Nullable RotatingSecret password;

  /** Whether the user stands alone before the '@', where other backends' URIs have a password. */
  final boolean userMayBeSecret;

  private final PostgresSettings settings;

  private PostgresUri(MutexUri uri) {
    readDriverOptions(uri);
    addresses =
        uri.authority().isEmpty()
            ? List.of(new Address("localhost", DEFAULT_PORT))
            : uri.addresses(DEFAULT_PORT);
    databaseName = uri.path();

    boolean userAlone = uri.hasOneWordLogin() && uri.option("password-file").isEmpty();
    Optional<RotatingSecret> inOptions = uri.rotatingSecret("password");
    (userAlone ? uri.password() : uri.user())
        .ifPresent(user -> properties.putIfAbsent("user", user));
    Optional<RotatingSecret> inLogin = userAlone ? Optional.empty() : uri.rotatingPassword();
    password = inOptions.or(() -> inLogin).orElse(null);
    userMayBeSecret = userAlone && password == null;
    // The server would quote either of these in its refusal.
    if (STRAY_PASSWORD.matcher(databaseName + " " + properties.get("user")).find()) {
      throw new IllegalArgumentException(
          "The URI has a password in its database or user. Options begin with '?' and are joined"
              + " by '&'");
    }

    settings =
        new PostgresSettings(
            uri.settings(),
            uri.option("schema").orElse(PostgresSettings.DEFAULT.schema()),
            uri.option("fence-timeout")
                .map(text -> Durations.parse("fence-timeout", text))
                .orElse(null));
  }

  /** Reads a URI, or throws {@link IllegalArgumentException} with the cause. */
  public static PostgresUri of(MutexUri uri) {
    if (!SCHEMES.contains(uri.scheme())) {
      throw new IllegalArgumentException(
          "The URI must start with postgresql://, postgres:// or jdbc:postgresql:");
    }
    return new PostgresUri(uri);
  }

  /** Returns this library's own options. */
  public PostgresSettings settings() {
    return settings;
  }

  /** Returns the way to the servers, for one client. */
  public Database database(Intervals intervals, DaemonThreads threads) {
    return new UriDatabase(this, intervals, threads);
  }

  /**
   * An option such as {@code connectTimeout} may also have libpq's name, {@code connect_timeout}.
   */
  private void readDriverOptions(MutexUri uri) {
    List<String> valid = new ArrayList<>(OWN_OPTIONS);
    for (PGProperty property : PGProperty.values()) {
      String name = property.getName();
      for (String spelling : List.of(name, name.replaceAll("([a-z])([A-Z])", "$1_$2"))) {
        String written = spelling.toLowerCase(Locale.ROOT);
        Optional<String> value = uri.option(written);
        // PGHOST and the like would lead past the URI's own hosts.
        if (value.isPresent() && !name.startsWith("PG")) {
          valid.add(written);
          properties.put(name, value.get());
        }
      }
    }
    uri.allowOptions(valid.toArray(String[]::new));
  }
}
