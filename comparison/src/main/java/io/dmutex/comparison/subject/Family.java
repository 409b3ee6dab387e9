package io.dmutex.comparison.subject;

import java.util.Locale;

/** What a subject's clients talk to. */
public enum Family {
  /** One Redis server. */
  REDIS,
  /** Three independent Redis servers. */
  REDLOCK,
  /** ZooKeeper. */
  ZOOKEEPER,
  /** One PostgreSQL server. */
  POSTGRESQL,
  /** Each other. */
  PEERS;

  /** Returns the scheme of its servers' URI. */
  public String scheme() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the port of a server whose URI gives none. */
  public int defaultPort() {
    return switch (this) {
      case ZOOKEEPER -> 2181;
      case POSTGRESQL -> 5432;
      default -> 6379;
    };
  }
}
