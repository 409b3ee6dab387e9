package io.dmutex.spring.internal.client;

import io.dmutex.MutexClient;
import io.dmutex.internal.TokenFloor;
import io.dmutex.zookeeper.ZooKeeperMutexBuilder;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.core.env.Environment;

/** Locks through the application's Curator client. */
final class OnCurator {
  private OnCurator() {}

  static MutexClient connect(Object curator, Environment environment) {
    ZooKeeperMutexBuilder builder = ZooKeeperMutexBuilder.borrow((CuratorFramework) curator);
    Property.LEASE.duration(environment, builder::lease);
    Property.TIMEOUT.duration(environment, builder::timeout);
    Property.TOKEN_FLOOR.read(environment, text -> builder.tokenFloor(TokenFloor.parse(text)));
    Property.ZOOKEEPER_ROOT.read(environment, builder::root);
    return builder.build();
  }
}
