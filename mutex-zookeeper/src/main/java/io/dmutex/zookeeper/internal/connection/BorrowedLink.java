package io.dmutex.zookeeper.internal.connection;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;

/** The application's own client, which is never started, closed or reconfigured. */
public final class BorrowedLink implements Link {
  private final CuratorFramework curator;

  /** Borrows a client, started or not. */
  public BorrowedLink(CuratorFramework curator) {
    this.curator = curator;
  }

  @Override
  public CuratorFramework curator() {
    return curator;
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
  public void start(Runnable problemChanged) {}

  @Override
  public void reconnect() {}

  @Override
  public void close() {}
}
