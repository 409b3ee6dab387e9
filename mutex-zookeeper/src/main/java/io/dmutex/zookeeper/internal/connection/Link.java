package io.dmutex.zookeeper.internal.connection;

import io.dmutex.zookeeper.internal.format.Layout;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.ACL;

/** A Curator client, and what depends on who owns it. */
public interface Link {
  /** Returns the client. It reconnects, and replaces a handle whose session has ended. */
  CuratorFramework curator();

  /** Returns the servers and any chroot, as in {@code h1:2181,h2:2181/apps}. */
  String connectString();

  /** Returns what the server puts before every path of ours; often empty. */
  default String chroot() {
    int slash = connectString().indexOf('/');
    return slash < 0 ? "" : Layout.cleanPath("chroot", connectString().substring(slash));
  }

  /** Tells whether the application uses the session too, and keeps it after we close. */
  boolean isShared();

  /** Tells whether the root must stay when it is empty, because its ACL guards the locks. */
  boolean keepsRoot();

  /** Returns the ACL for a node that we create. */
  List<ACL> aclFor(String path);

  /** Returns a {@code nanoTime} from before the latest connection was opened, if one is known. */
  OptionalLong connectingSince();

  /** Says why there is no connection, as well as is known. */
  String problem();

  /** Asks the connected server for its version, as in "3.9.6"; empty if it cannot be read. */
  CompletableFuture<Optional<String>> serverVersion();

  /** Connects, if that is ours to do. The callback runs whenever {@link #problem} changes. */
  void start(Runnable problemChanged);

  /** Leaves a server that has fallen silent for the next one, if that is ours to do. */
  void reconnect();

  /** Ends the session and stops the client's threads, if they are ours. */
  void close();
}
