package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BorrowedCuratorTest extends ZooKeeperTestBase {
  enum Lent {
    CLIENT,
    NAMESPACE_VIEW,
    WATCHER_REMOVING_VIEW,
    PROXIED_VIEW;

    CuratorFramework from(CuratorFramework curator, String namespace) {
      CuratorFramework view = curator.usingNamespace(namespace);
      return switch (this) {
        case CLIENT -> curator;
        case NAMESPACE_VIEW -> view;
        case WATCHER_REMOVING_VIEW -> view.newWatcherRemoveCuratorFramework();
        case PROXIED_VIEW -> proxyOf(view);
      };
    }

    private static CuratorFramework proxyOf(CuratorFramework target) {
      InvocationHandler forward =
          (proxy, method, arguments) -> {
            try {
              return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
              throw e.getCause();
            }
          };
      Class<?>[] types = {CuratorFramework.class};
      return (CuratorFramework) Proxy.newProxyInstance(types[0].getClassLoader(), types, forward);
    }
  }

  @Test
  void closingFreesTheLocksAndLeavesTheCuratorClientAlone() throws Exception {
    CuratorFramework curator = started(curatorAt(server.address()));
    String theirs =
        curator
            .create()
            .creatingParentsIfNeeded()
            .withMode(CreateMode.EPHEMERAL)
            .forPath(root + "/theirs");
    MutexClient client = borrow(curator);
    client.mutex("a").acquire(PATIENCE);

    client.close();

    assertThat(curator.getState()).isEqualTo(CuratorFrameworkState.STARTED);
    assertThat(curator.checkExists().forPath(theirs)).isNotNull();
    assertThat(children(root + "/a")).isEmpty();
  }

  @Test
  void aNodeLeftByClosingInAnOutageIsRemovedAfterIt() throws Exception {
    FaultProxy proxy = proxy();
    CuratorFramework curator = started(curatorAt(proxy.address()).sessionTimeoutMs(600_000));
    MutexClient client =
        ZooKeeperMutexBuilder.borrow(curator).root(root).timeout(Duration.ofMillis(200)).build();
    client.mutex("a").acquire(PATIENCE);

    proxy.refuse();
    client.close();
    proxy.heal();

    await().until(() -> children(root + "/a").isEmpty());
  }

  @Test
  void theNamespaceAndAclsAreTheCuratorClients() throws Exception {
    ACLProvider creatorOnly =
        new ACLProvider() {
          @Override
          public List<ACL> getDefaultAcl() {
            return ZooDefs.Ids.CREATOR_ALL_ACL;
          }

          @Override
          public List<ACL> getAclForPath(String path) {
            return getDefaultAcl();
          }
        };
    CuratorFramework curator =
        started(
            curatorAt(server.address())
                .namespace(root.substring(1))
                .aclProvider(creatorOnly)
                .authorization("digest", "app:s3cret".getBytes(UTF_8)));

    closing(ZooKeeperMutexBuilder.borrow(curator).build()).mutex("a").acquire(PATIENCE);

    assertThat(new InterProcessMutex(curator, "/dmutex/a").acquire(100, MILLISECONDS)).isFalse();
    assertThatThrownBy(() -> children(root + "/dmutex/a"))
        .isInstanceOf(KeeperException.NoAuthException.class);
  }

  @Test
  void aNamespacedViewAndAChrootWork() throws Exception {
    outsider().create().forPath(root);
    CuratorFramework view = started(curatorAt(server.address() + root)).usingNamespace("team");

    closing(ZooKeeperMutexBuilder.borrow(view).root("/").build()).mutex("a").acquire(PATIENCE);

    assertThat(children(root + "/team/a")).hasSize(1);
  }

  @Test
  void aWithdrawalKeepsTheApplicationsOwnWatch() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    CuratorFramework curator = started(curatorAt(server.address()));
    CompletableFuture<Watcher.Event.EventType> event = new CompletableFuture<>();
    Watcher watcher = seen -> event.complete(seen.getType());
    curator.getData().usingWatcher(watcher).forPath(nodeOf(hold, root + "/a"));

    assertThat(borrow(curator).mutex("a").tryAcquire(Duration.ofSeconds(2))).isEmpty();
    hold.close();

    assertThat(get(event)).isEqualTo(Watcher.Event.EventType.NodeDeleted);
  }

  @Test
  void aCuratorClientMayStartLater() throws Exception {
    CuratorFramework curator = closing(curatorAt(server.address()).build());
    Mutex mutex = borrow(curator).mutex("a");

    assertThatThrownBy(() -> mutex.acquire(Duration.ofMillis(200)))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("has not been started");
    curator.start();

    assertThat(mutex.acquire(PATIENCE).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void closingTheCuratorClientFirstTellsTheHolderFirst(Lent lent) throws Exception {
    CuratorFramework curator = started(curatorAt(server.address()));
    CuratorFramework view = lent.from(curator, root.substring(1));
    MutexClient client =
        closing(ZooKeeperMutexBuilder.borrow(view).root(lent == Lent.CLIENT ? root : "/").build());
    Hold hold = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Throwable> told = slowListenerOf(hold);
    CompletableFuture<Hold> ownWaiter = queue(client, "a");
    CompletableFuture<Boolean> overlapped =
        queue(client(), "a").thenApply(next -> hold.isValid() || !told.isDone());

    curator.close();

    assertThat(get(overlapped)).isFalse();
    assertThat(get(told)).hasMessageContaining("Curator client has been closed");
    assertThat(ownWaiter).isNotDone();
  }

  /** Nothing announces these, so the holder can only be told as they happen. */
  @ParameterizedTest
  @ValueSource(strings = {"handle closed", "connection closed", "connection reset", "expired"})
  void aSessionThatEndsBehindCuratorsBackEndsItsHoldsAtOnce(String how) throws Exception {
    CuratorFramework curator = started(curatorAt(server.address()).sessionTimeoutMs(600_000));
    Hold hold = borrow(curator.usingNamespace(null)).mutex("a").acquire(PATIENCE);
    CompletableFuture<Throwable> told = slowListenerOf(hold);

    CuratorZookeeperClient connection = curator.getZookeeperClient();
    switch (how) {
      case "handle closed" -> connection.getZooKeeper().close();
      case "connection closed" -> connection.close();
      case "connection reset" -> connection.reset();
      default -> connection.getZooKeeper().getTestable().injectSessionExpiration();
    }

    assertThat(get(told)).hasMessageContaining("session expired");
  }

  @Test
  void aHoldOutlastsItsLeaseAndIsLostBeforeItsSuccessorBegins() throws Exception {
    FaultProxy proxy = proxy();
    Hold hold =
        borrow(started(curatorAt(proxy.address()).sessionTimeoutMs(5_000)))
            .mutex("a")
            .acquire(PATIENCE);
    CompletableFuture<Boolean> overlapped = queue(client(), "a").thenApply(next -> hold.isValid());
    await().during(Duration.ofSeconds(5)).until(hold::isValid);

    proxy.cut();

    assertThat(get(overlapped)).isFalse();
    proxy.heal();
  }

  @Test
  void theLeaseIsTheCuratorClients() throws Exception {
    ZooKeeperMutexBuilder builder = ZooKeeperMutexBuilder.borrow(outsider());

    assertThatIllegalStateException()
        .isThrownBy(() -> builder.lease(Duration.ofSeconds(5)))
        .withMessageContaining("session timeout");
  }

  private MutexClient borrow(CuratorFramework curator) {
    return closing(ZooKeeperMutexBuilder.borrow(curator).root(root).build());
  }
}
