package io.dmutex.zookeeper.internal.connection;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.config.Address;
import io.dmutex.zookeeper.internal.format.Layout;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.listen.Listenable;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.data.ACL;

/** A Curator client, and what depends on who owns it. */
public interface CuratorClient {
  /**
   * Returns the client, once it is built. It reconnects, and replaces a handle whose session has
   * ended.
   */
  CompletableFuture<CuratorFramework> curator();

  /** Returns Curator's namespace; often empty. */
  String namespace();

  /** Returns an object that is the same for all who share the session. */
  Object sessionOwner();

  /** Returns where the client, which must be built, announces that it is closing. */
  Listenable<CuratorListener> events();

  /** Returns the servers and any chroot, as in {@code h1:2181,h2:2181/apps}. */
  String connectString();

  /** Returns what the server puts before every path of ours; often empty. */
  default String chroot() {
    int slash = connectString().indexOf('/');
    return slash < 0 ? "" : Layout.cleanPath("chroot", connectString().substring(slash));
  }

  /** Returns the servers of the {@link #connectString}. */
  default List<Address> servers() {
    return new ConnectStringParser(connectString())
        .getServerAddresses().stream()
            .map(it -> new Address(it.getHostString().toLowerCase(Locale.ROOT), it.getPort()))
            .toList();
  }

  /** Tells whether every server is on this machine. */
  default boolean isLoopback() {
    return servers().stream().allMatch(Address::isLoopback);
  }

  /** Returns a detector, not yet started, for a handle that has lost its connection. */
  DataLossDetector newDataLossDetector(ZooKeeper disconnected);

  /** Tells whether the application uses the session too, and keeps it after we close. */
  boolean isShared();

  /** Returns the size of the longest reply that does not break the connection. */
  int maxReplyBytes();

  /** Returns how many of the root's children fit such a reply, if their names are not long. */
  int maxNames();

  /** Tells whether the root must stay when it is empty, because its ACL guards the locks. */
  boolean keepsRoot();

  /** Returns the ACL for a node that we create. */
  List<ACL> aclFor(String path);

  /** Returns a time from before the latest connection was opened, if one is known. */
  OptionalLong connectingSince();

  /** Says why there is no connection, as well as is known. */
  String problem();

  /** Asks the connected server for its version, as in "3.9.6"; empty if it cannot be read. */
  CompletableFuture<Optional<String>> serverVersion();

  /**
   * Connects, if that is ours to do.
   *
   * @param clock gives the time for {@link #connectingSince}
   * @param problemChanged runs whenever {@link #problem} changes
   */
  void start(Clock clock, Runnable problemChanged);

  /** Leaves a server that has fallen silent for the next one, if that is ours to do. */
  void reconnect();

  /** Opens a new session in place of one whose login was refused, if that is ours to do. */
  void logInAgain(ZooKeeper refused);

  /** Ends the session and stops the client's threads, if they are ours. */
  void close();
}
