package io.dmutex.postgres.internal;

import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.text.Durations;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a URI or a builder sets, apart from the way to the server.
 *
 * @param configuredFenceTimeout null to go by the lease
 */
public record PostgresSettings(
    ClientSettings client, String schema, @Nullable Duration configuredFenceTimeout) {
  /** What a URI without options gives. */
  public static final PostgresSettings DEFAULT =
      new PostgresSettings(ClientSettings.DEFAULT, "dmutex", null);

  /** Checks the limits. */
  public PostgresSettings {
    schema = schema.strip().toLowerCase(Locale.ROOT);
    // It is written into statements as it is.
    if (!schema.matches("[a-z_][a-z0-9_]{0,62}")) {
      throw new IllegalArgumentException(
          "schema must be 1 to 63 ASCII letters, digits and '_', and not begin with a digit");
    }
    if (configuredFenceTimeout != null
        && (configuredFenceTimeout.compareTo(Duration.ofMillis(100)) < 0
            || configuredFenceTimeout.compareTo(Duration.ofHours(24)) > 0)) {
      throw new IllegalArgumentException(
          "fence-timeout must be between 100ms and 24h, not "
              + Durations.format(configuredFenceTimeout));
    }
  }

  /** Returns a copy with other common settings. */
  public PostgresSettings withClient(ClientSettings other) {
    return new PostgresSettings(other, schema, configuredFenceTimeout);
  }

  /** Returns a copy with another schema. */
  public PostgresSettings withSchema(String other) {
    return new PostgresSettings(client, other, configuredFenceTimeout);
  }

  /** Returns a copy with another fence time-out. */
  public PostgresSettings withFenceTimeout(Duration timeout) {
    return new PostgresSettings(client, schema, timeout);
  }

  Duration fenceTimeout() {
    return Objects.requireNonNullElse(configuredFenceTimeout, client.timing().lease());
  }

  /** Turns SQL that is written for the default schema into SQL for this one. */
  String sql(String text) {
    return text.replaceAll("\\bdmutex\\b", schema);
  }
}
