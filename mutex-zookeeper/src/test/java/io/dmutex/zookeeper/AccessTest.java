package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.FaultProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Digest authentication, ACLs and chroots. */
class AccessTest extends ZooKeeperTestBase {
  @Test
  void aPasswordMakesEveryNodeTheUsersAlone() throws Exception {
    Hold hold = as("app:s3cret", "").mutex("a").acquire(PATIENCE);

    CuratorFramework same =
        started(curatorAt(server.address()).authorization("digest", "app:s3cret".getBytes(UTF_8)));
    String node = root + "/a/" + same.getChildren().forPath(root + "/a").get(0);
    for (String path : List.of(root, root + "/a", node)) {
      assertThat(same.getACL().forPath(path))
          .singleElement()
          .extracting(acl -> acl.getId().getScheme())
          .isEqualTo("digest");
    }
    assertThatThrownBy(() -> outsider().delete().forPath(node))
        .isInstanceOf(KeeperException.NoAuthException.class);
    CompletableFuture<Hold> next = queue(as("app:s3cret", ""), "a");
    hold.close();
    assertThat(get(next).isValid()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"app:wr0ng@", ""})
  void aWrongOrMissingPasswordIsUnavailableNotBusy(String credentials) throws Exception {
    Hold hold = as("app:s3cret", "").mutex("held").acquire(PATIENCE);
    MutexClient wrong = connect("zookeeper://" + credentials + server.address() + root);

    for (Throwable error :
        List.of(
            catchThrowable(() -> wrong.mutex("held").tryAcquire()),
            catchThrowable(() -> wrong.mutex("free").acquire()),
            catchThrowable(() -> wrong.admin().inspect("held")),
            catchThrowable(() -> wrong.admin().list("", 10)),
            catchThrowable(() -> wrong.admin().breakHold("held", hold.id())))) {
      assertThat(error)
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContaining("not authorized; check the user and password")
          .hasMessageNotContaining("wr0ng");
    }
    assertThat(MutexClients.check(wrong))
        .filteredOn(found -> found.verdict() == Finding.Verdict.FAILURE)
        .singleElement()
        .extracting(Finding::detail)
        .asString()
        .contains("not authorized");
    assertThat(hold.isValid()).isTrue();
  }

  @Test
  void aPasswordFileMayEndInANewline(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("password"), "s3:cr@t\r\n");
    as("app:s3%3Acr%40t", "").mutex("a").acquire(PATIENCE);

    assertThat(as("app", "?password-file=" + file).mutex("a").tryAcquire()).isEmpty();
    assertThat(as("app:", "?password-file=" + file).mutex("b").tryAcquire()).isPresent();
  }

  @Test
  void authenticationSurvivesANewSession() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient client = connect("zookeeper://app:s3cret@" + proxy.address() + root + "?lease=2s");
    Hold lost = client.mutex("a").acquire(PATIENCE);

    proxy.cut();
    as("app:s3cret", "").mutex("a").acquire(PATIENCE).close();
    proxy.heal();

    assertThat(client.mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(lost.fencingToken());
  }

  @Test
  void anOpenAclLetsOtherUsersShareALock() throws Exception {
    as("app:s3cret", "?acl=open").mutex("a").acquire(PATIENCE);

    assertThat(client().mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void twoUsersShareARootAndItsMarkerWhichNoStrangerCanChange() throws Exception {
    outsider().create().forPath(root);
    as("one:s3cret", "").mutex("a").acquire(PATIENCE);

    assertThat(as("two:s3cret", "?lease=20s").mutex("b").tryAcquire()).isPresent();
    assertThatThrownBy(() -> outsider().setData().forPath(root + "/dmutex%marker"))
        .isInstanceOf(KeeperException.NoAuthException.class);
  }

  @Test
  void theLeastRightsAreCreateDeleteAndReadOnTheRoot() throws Exception {
    int least = ZooDefs.Perms.CREATE | ZooDefs.Perms.DELETE | ZooDefs.Perms.READ;
    outsider()
        .create()
        .withACL(everyone(ZooDefs.Perms.READ | ZooDefs.Perms.CREATE | ZooDefs.Perms.ADMIN))
        .forPath(root);
    outsider().create().withACL(everyone(least)).forPath(root + "/locks");
    outsider().setACL().withACL(everyone(ZooDefs.Perms.READ)).forPath(root);

    MutexClient client = connect(server.uri() + root + "/locks");
    client.mutex("a").acquire(PATIENCE).close();
    assertThat(client.admin().list("", 1)).isEmpty();
    MutexClient other = connect(server.uri() + root + "/locks?lease=20s&token-floor=1000000000");
    Hold hold = other.mutex("a").acquire(PATIENCE);
    assertThat(hold.fencingToken()).isGreaterThan(1_000_000_000);
    assertThat(client.admin().breakHold("a", hold.id())).isTrue();

    assertThatThrownBy(() -> client().mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("cannot create " + root + "/dmutex%marker: not authorized");
  }

  @Test
  void aChrootGoesInFrontOfTheRootAlsoAfterAReconnect() throws Exception {
    outsider().create().forPath(root);
    FaultProxy proxy = proxy();
    MutexClient client = connect(server.uri(proxy) + "/locks?chroot=" + root + "/");
    MutexClient plain = connect(server.uri() + root + "/locks");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(plain, "a");
    CompletableFuture<Hold> third = queue(plain, "a");
    CompletableFuture<Hold> fourth = queue(client, "a");

    proxy.reset();

    assertThat(waiters(client, "a")).isEqualTo(3);
    hold.close();
    get(second).close();
    get(third).close();
    assertThat(nodeOf(get(fourth), root + "/locks/a")).endsWith("0000000003");
  }

  @Test
  void aMissingChrootIsNamedAndNotCreated() throws Exception {
    MutexClient client = connect(server.uri() + "?chroot=" + root);

    assertThatThrownBy(() -> client.mutex("a").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("a chroot must exist");
    assertThat(outsider().checkExists().forPath(root)).isNull();
  }

  private MutexClient as(String credentials, String options) {
    return connect("zookeeper://" + credentials + "@" + server.address() + root + options);
  }
}
