package io.dmutex.zookeeper.internal.connection;

import io.dmutex.internal.concurrent.Clock;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.imps.CuratorFrameworkBase;
import org.apache.curator.framework.listen.Listenable;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;

/** The application's own client, which is never started, closed or reconfigured. */
public final class BorrowedClient implements CuratorClient {
  private final CuratorFramework curator;
  private final Listenable<CuratorListener> events;

  /**
   * Borrows a client, started or not, or a view of one.
   *
   * @throws IllegalArgumentException if it could be closed without our hearing of it first
   */
  public BorrowedClient(CuratorFramework curator) {
    this.curator = curator;
    this.events = eventsOf(curator);
  }

  @Override
  public CompletableFuture<CuratorFramework> curator() {
    return CompletableFuture.completedFuture(curator);
  }

  @Override
  public String namespace() {
    return curator.getNamespace();
  }

  @Override
  public Object sessionOwner() {
    return curator.getZookeeperClient();
  }

  @Override
  public Listenable<CuratorListener> events() {
    return events;
  }

  @Override
  public DataLossDetector newDataLossDetector(ZooKeeper disconnected) {
    return new DataLossDetector(
        this, disconnected.getClientConfig(), Optional.empty(), Optional::empty);
  }

  @Override
  public String connectString() {
    return curator.getZookeeperClient().getCurrentConnectionString();
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public int maxReplyBytes() {
    return ZKClientConfig.CLIENT_MAX_PACKET_LENGTH_DEFAULT;
  }

  @Override
  public int maxNames() {
    return 10_000;
  }

  @Override
  public boolean keepsRoot() {
    return false;
  }

  @Override
  public List<ACL> aclFor(String path) {
    // Curator hides its ACL provider, but applies it to an operation that is built and never sent.
    // The path holds the namespace already, and a namespaced view would block to create it.
    try {
      CuratorOp unsent =
          curator.usingNamespace(null).transactionOp().create().forPath(path, new byte[0]);
      return ((CreateRequest) unsent.get().toRequestRecord()).getAcl();
    } catch (Exception e) {
      throw new IllegalStateException("the borrowed Curator client gave no ACL: " + e, e);
    }
  }

  @Override
  public OptionalLong connectingSince() {
    return OptionalLong.empty();
  }

  @Override
  public String problem() {
    return switch (curator.getState()) {
      case LATENT -> "the borrowed Curator client has not been started";
      case STARTED -> "the borrowed Curator client is not connected";
      case STOPPED -> "the borrowed Curator client has been closed";
    };
  }

  @Override
  public CompletableFuture<Optional<String>> serverVersion() {
    return CompletableFuture.completedFuture(Optional.empty());
  }

  @Override
  public void start(Clock clock, Runnable problemChanged) {}

  @Override
  public void reconnect() {}

  @Override
  public void logInAgain(ZooKeeper refused) {}

  @Override
  public void close() {}

  /** A view from {@code usingNamespace} has no events, so this finds the client behind it. */
  private static Listenable<CuratorListener> eventsOf(CuratorFramework curator) {
    try {
      return curator.getCuratorListenable();
    } catch (UnsupportedOperationException aView) {
      try {
        // The view may be wrapped, as by a Spring proxy. The views that it gives out are not.
        CuratorFramework view =
            curator instanceof CuratorFrameworkBase ? curator : curator.usingNamespace(null);
        return ((CuratorFrameworkBase) view).client().getCuratorListenable();
      } catch (LinkageError | ClassCastException olderCurator) {
        throw new IllegalArgumentException(
            "This Curator version does not say when the client behind a namespace view closes, so"
                + " a holder could not be told. Use Curator 5.9 or later, or lend the client itself"
                + " and put the namespace in the root",
            olderCurator);
      }
    }
  }
}
