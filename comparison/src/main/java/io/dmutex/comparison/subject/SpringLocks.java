package io.dmutex.comparison.subject;

import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;

/**
 * Spring Integration's registry in pub/sub mode, on Lettuce's shared connection. It has no renewal
 * scheduler, which would cost it a further command for each grant.
 */
final class SpringLocks implements Locks {
  private final LettuceConnectionFactory connections;
  private final RedisLockRegistry registry;

  SpringLocks(RedisTarget target) {
    RedisStandaloneConfiguration server =
        new RedisStandaloneConfiguration(target.address().host(), target.address().port());
    server.setUsername(target.user());
    server.setPassword(target.password());
    server.setDatabase(target.database());
    connections = new LettuceConnectionFactory(server);
    connections.start();
    registry = new RedisLockRegistry(connections, "spring", target.lease());
    registry.setRedisLockType(RedisLockRegistry.RedisLockType.PUB_SUB_LOCK);
  }

  @Override
  public Named named(String name) {
    return new JavaLock(registry.obtain(name));
  }

  @Override
  public void close() {
    registry.destroy();
    connections.destroy();
  }
}
