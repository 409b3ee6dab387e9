package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;

/** Reads and writes a ZooKeeper's nodes, each time in a session of its own. */
final class Nodes {
  private static final int SESSION_MILLIS = 30_000;

  /** Tells lock clients that the store has had no earlier life, so they skip the restart wait. */
  private static final String NEW_STORE = "/dmutex%new";

  private interface Work {
    void run(ZooKeeper client) throws KeeperException, InterruptedException;
  }

  private Nodes() {}

  static List<String> at(String address) {
    List<String> paths = new ArrayList<>();
    inSession(address, "list the nodes", client -> addBelow(client, "", paths));
    return paths;
  }

  static void declareNew(String address) {
    inSession(
        address,
        "create " + NEW_STORE,
        client -> {
          try {
            client.create(NEW_STORE, new byte[0], Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
          } catch (KeeperException demandsAuthentication) {
            // Its first lock then takes a second, as on any local server.
          }
        });
  }

  private static void inSession(String address, String action, Work work) {
    try {
      ZooKeeper client = new ZooKeeper(address, SESSION_MILLIS, event -> {});
      try {
        work.run(client);
      } finally {
        client.close();
      }
    } catch (IOException | KeeperException e) {
      throw new IllegalStateException("Cannot " + action + " at " + address, e);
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
