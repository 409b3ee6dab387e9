package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** Reads a ZooKeeper's whole tree, in a session of its own. */
final class Nodes {
  private static final int SESSION_MILLIS = 30_000;

  private Nodes() {}

  static List<String> at(String address) {
    try {
      ZooKeeper client = new ZooKeeper(address, SESSION_MILLIS, event -> {});
      try {
        List<String> paths = new ArrayList<>();
        addBelow(client, "", paths);
        return paths;
      } finally {
        client.close();
      }
    } catch (IOException | KeeperException e) {
      throw new IllegalStateException("Cannot list the nodes at " + address, e);
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    }
  }

  private static void addBelow(ZooKeeper client, String parent, List<String> paths)
      throws KeeperException, InterruptedException {
    try {
      for (String child : client.getChildren(parent.isEmpty() ? "/" : parent, false)) {
        paths.add(parent + "/" + child);
        addBelow(client, parent + "/" + child, paths);
      }
    } catch (KeeperException.NoNodeException | KeeperException.NoAuthException unseen) {
      // It was deleted meanwhile, or its children are private.
    }
  }
}
