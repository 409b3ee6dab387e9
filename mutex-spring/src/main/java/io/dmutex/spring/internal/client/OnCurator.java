package io.dmutex.spring.internal.client;

import io.dmutex.MutexClient;
import io.dmutex.zookeeper.ZooKeeperMutexBuilder;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.core.env.Environment;

/** Locks through the application's Curator client. */
final class OnCurator {
  private OnCurator() {}

  static MutexClient connect(Object curator, Environment environment) {
    ZooKeeperMutexBuilder builder = ZooKeeperMutexBuilder.borrow((CuratorFramework) curator);
    new CommonSettings(builder::lease, builder::timeout, builder::restartWait, builder::tokenFloor)
        .fillFrom(environment);
    Property.ZOOKEEPER_ROOT.read(environment, builder::root);
    return builder.build();
  }
}
