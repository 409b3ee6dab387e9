package io.dmutex.comparison.subject;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * ShedLock's JDBC provider, on the database's clock as its manual advises. It cannot wait, so this
 * polls.
 */
final class ShedLockJdbcLocks implements Locks {
  private final Database database;
  private final LockProvider provider;

  ShedLockJdbcLocks(Database database) {
    this.database = database;
    database.createTable(
        """
        compare_shedlock (
          name varchar(64) primary key, lock_until timestamp not null,
          locked_at timestamp not null, locked_by varchar(255) not null)
        """);
    provider =
        new JdbcTemplateLockProvider(
            JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(database.source()))
                .withTableName("compare_shedlock")
                .usingDbTime()
                .build());
  }

  @Override
  public Named named(String name) {
    return () -> {
      while (true) {
        Optional<SimpleLock> lock =
            provider.lock(
                new LockConfiguration(Instant.now(), name, database.lease(), Duration.ZERO));
        if (lock.isPresent()) {
          return lock.get()::unlock;
        }
        Thread.sleep(Database.POLL.toMillis());
      }
    };
  }

  @Override
  public void close() {
    database.close();
  }
}
