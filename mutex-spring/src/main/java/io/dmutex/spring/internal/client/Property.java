package io.dmutex.spring.internal.client;

import static java.util.stream.Collectors.joining;

import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.text.Durations;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The starter's properties. They are read as text, since Boot's own conversion takes a bare number
 * for milliseconds and its reports print the value, which may hold a password.
 */
public enum Property {
  URI("dmutex.uri"),
  MAX_WAIT("dmutex.max-wait"),
  LEASE("dmutex.lease"),
  TIMEOUT("dmutex.timeout"),
  RESTART_WAIT("dmutex.restart-wait"),
  TOKEN_FLOOR("dmutex.token-floor"),
  REDIS_PREFIX("dmutex.redis.prefix"),
  REDIS_WAKE_SPRING("dmutex.redis.wake-spring"),
  ZOOKEEPER_ROOT("dmutex.zookeeper.root"),
  POSTGRES_SCHEMA("dmutex.postgres.schema"),
  POSTGRES_FENCE_TIMEOUT("dmutex.postgres.fence-timeout");

  private static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(30);

  private final String key;

  Property(String key) {
    this.key = key;
  }

  /** Returns how long an annotated method waits unless it says otherwise. */
  public static Duration maxWait(Environment environment) {
    return MAX_WAIT
        .read(environment, text -> nonNegative("the value", text))
        .orElse(DEFAULT_MAX_WAIT);
  }

  /** Reads a duration, which in its ISO form could be negative. */
  public static Duration nonNegative(String what, String text) {
    Duration duration = Durations.parse(what, text);
    if (duration.isNegative()) {
      throw new IllegalArgumentException(what + " must not be negative");
    }
    return duration;
  }

  /** A mistyped property could send this replica's locks to another place than the others'. */
  static void refuseUnknown(Environment environment) {
    ConfigurationPropertyName root = ConfigurationPropertyName.of("dmutex");
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      // Variables such as DMUTEX_SECRET belong to the command line and to the deployment.
      if (source instanceof IterableConfigurationPropertySource names
          && !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource)) {
        names.stream().filter(root::isAncestorOf).forEach(Property::requireKnown);
      }
    }
  }

  Optional<String> text(Environment environment) {
    return Binder.get(environment)
        .bind(key, String.class)
        .map(Optional::of)
        .orElse(Optional.empty())
        .map(String::strip);
  }

  /** Converts the value, if there is one, and names the property if that fails. */
  <T> Optional<T> read(Environment environment, Function<String, T> conversion) {
    try {
      return text(environment).map(conversion);
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new IllegalArgumentException("Bad property " + key + ": " + e.getMessage(), e);
    }
  }

  /** Parses {@code dmutex.X} as a URI's option {@code X}, and passes the result to a builder. */
  void readSetting(Environment environment, Function<ClientSettings, ?> setter) {
    read(
        environment,
        text ->
            setter.apply(
                ClientSettings.read(
                    option ->
                        key.equals("dmutex." + option) ? Optional.of(text) : Optional.empty())));
  }

  /** Returns the URI with this property's value, if there is one, as the option of that name. */
  MutexUri addTo(MutexUri uri, Environment environment) {
    readSetting(environment, Function.identity()); // So that a bad value is not blamed on the URI.
    String option = key.substring(key.lastIndexOf('.') + 1);
    return read(
            environment,
            text -> {
              if (this == ZOOKEEPER_ROOT ? !uri.path().isEmpty() : uri.option(option).isPresent()) {
                throw new IllegalArgumentException(
                    "dmutex.uri sets the " + option + " too; keep one");
              }
              // An empty path would mean the default root, and an empty property means the top.
              return this == ZOOKEEPER_ROOT
                  ? uri.withPath("/" + text)
                  : uri.withOption(option, text);
            })
        .orElse(uri);
  }

  @Override
  public String toString() {
    return key;
  }

  private static void requireKnown(ConfigurationPropertyName name) {
    if (Arrays.stream(values()).noneMatch(p -> ConfigurationPropertyName.of(p.key).equals(name))) {
      throw new IllegalArgumentException(
          "Unknown property %s; valid properties: %s"
              .formatted(name, Arrays.stream(values()).map(p -> p.key).collect(joining(", "))));
    }
  }
}
