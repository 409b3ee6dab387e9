package io.dmutex.testkit.server;

import io.dmutex.testkit.proxy.Ports;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** Where servers come from. */
enum Source {
  TESTCONTAINERS,
  LOCAL;

  private static final AtomicBoolean ANNOUNCED = new AtomicBoolean();

  /** Follows {@code DMUTEX_SERVERS}, or else looks for a Docker engine. Says once what it chose. */
  static Source detect() {
    String wanted = setting("DMUTEX_SERVERS", "");
    Source source =
        switch (wanted.toLowerCase(Locale.ROOT)) {
          case "" -> ContainerLauncher.engineAnswers() ? TESTCONTAINERS : LOCAL;
          case "local" -> LOCAL;
          case "testcontainers" -> TESTCONTAINERS;
          default ->
              throw new IllegalArgumentException(
                  "DMUTEX_SERVERS must be 'local' or 'testcontainers', not '" + wanted + "'");
        };
    return source.announced();
  }

  Source announced() {
    if (!ANNOUNCED.getAndSet(true)) {
      System.out.println("servers: " + name().toLowerCase(Locale.ROOT));
    }
    return this;
  }

  /** Reads an environment variable; one that is blank counts as not set. */
  static String setting(String variable, String otherwise) {
    String value = Objects.requireNonNullElse(System.getenv(variable), "").strip();
    return value.isEmpty() ? otherwise : value;
  }

  String host() {
    return this == LOCAL ? Ports.LOOPBACK : ContainerLauncher.host();
  }
}
