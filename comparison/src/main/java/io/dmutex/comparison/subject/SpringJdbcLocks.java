package io.dmutex.comparison.subject;

import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Spring Integration's JDBC registry, without renewal, on its own schema for PostgreSQL. */
final class SpringJdbcLocks implements Locks {
  private final Database database;
  private final JdbcLockRegistry registry;

  SpringJdbcLocks(Database database) {
    this.database = database;
    database.createTable(
        """
        compare_lock (
          lock_key char(36) not null, region varchar(100) not null, client_id char(36),
          created_date timestamp not null, expired_after timestamp not null,
          primary key (lock_key, region))
        """);
    DefaultLockRepository repository = new DefaultLockRepository(database.source());
    repository.setPrefix("compare_");
    repository.setTransactionManager(new JdbcTransactionManager(database.source()));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    registry = new JdbcLockRegistry(repository, database.lease());
    registry.setIdleBetweenTries(Database.POLL);
  }

  @Override
  public Named named(String name) {
    return new JavaLock(registry.obtain(name));
  }

  @Override
  public void close() {
    database.close();
  }
}
