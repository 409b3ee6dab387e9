package io.dmutex.comparison.subject;

import io.dmutex.MutexClient;
import io.dmutex.internal.config.MutexUri;
import java.util.Locale;

/** A lock under comparison. */
public enum Subject {
  CENTRAL("dmutex central", Family.PEERS),
  RICART_AGRAWALA("dmutex Ricart-Agrawala", Family.PEERS),
  TOKEN_RING("dmutex token ring", Family.PEERS),
  ZOOKEEPER("dmutex ZooKeeper", Family.ZOOKEEPER),
  CURATOR("Curator", Family.ZOOKEEPER),
  REDIS("dmutex Redis (Lettuce)", Family.REDIS),
  REDIS_JEDIS("dmutex Redis (Jedis)", Family.REDIS),
  REDLOCK("dmutex Redlock", Family.REDLOCK),
  REDISSON("Redisson", Family.REDIS),
  REDISSON_FAIR("Redisson fair", Family.REDIS),
  SPRING("Spring Integration", Family.REDIS),
  TEXTBOOK("Textbook Redis", Family.REDIS),
  POSTGRES("dmutex PostgreSQL", Family.POSTGRESQL),
  SPRING_JDBC("Spring Integration JDBC", Family.POSTGRESQL),
  SHEDLOCK_JDBC("ShedLock JDBC", Family.POSTGRESQL),
  ADVISORY("Advisory lock", Family.POSTGRESQL);

  private final String title;
  private final Family family;

  Subject(String title, Family family) {
    this.title = title;
    this.family = family;
  }

  /** Returns its name in a report. */
  public String title() {
    return title;
  }

  /** Returns what its clients talk to. */
  public Family family() {
    return family;
  }

  /** Tells a dmutex backend from a rival. */
  public boolean isOurs() {
    return title.startsWith("dmutex");
  }

  /** Tells whether it has a read-write lock. */
  public boolean hasReaders() {
    return isOurs() || this == CURATOR || this == REDISSON;
  }

  /** Tells whether it has a semaphore. */
  public boolean hasPermits() {
    return hasReaders() && this != REDLOCK;
  }

  /** Opens a client. Rivals too take their servers and their lease from the dmutex URI. */
  public Locks connect(String uri) {
    return switch (this) {
      case CENTRAL, RICART_AGRAWALA, TOKEN_RING -> new MemberLocks(uri);
      case ZOOKEEPER, REDIS, REDLOCK, POSTGRES -> new DmutexLocks(MutexClient.connect(uri));
      case REDIS_JEDIS -> new DmutexLocks(MutexClient.connect(uri + "&client=jedis"));
      case CURATOR -> new CuratorLocks(MutexUri.parse(uri));
      case REDISSON -> RedissonLocks.plain(RedisTarget.of(uri));
      case REDISSON_FAIR -> RedissonLocks.fair(RedisTarget.of(uri));
      case SPRING -> new SpringLocks(RedisTarget.of(uri));
      case TEXTBOOK -> new TextbookLocks(RedisTarget.of(uri));
      case SPRING_JDBC -> new SpringJdbcLocks(new Database(uri));
      case SHEDLOCK_JDBC -> new ShedLockJdbcLocks(new Database(uri));
      case ADVISORY -> new AdvisoryLocks(new Database(uri));
    };
  }

  /** Returns its name in flags and saved results, which for a group is also its URI scheme. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
