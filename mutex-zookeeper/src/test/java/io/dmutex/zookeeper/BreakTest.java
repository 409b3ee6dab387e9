package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code breakHold} revokes a hold, and only its holder or the server frees the lock. */
class BreakTest extends ZooKeeperTestBase {
  /** With this lease there is no heartbeat, and only a holder that waited watches its node. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLiveHolderIsToldFirstAndReleasesWithoutAHeartbeat(boolean hasWaited) throws Exception {
    MutexClient holder = connect(server.uri() + root + "?lease=10m");
    Hold first = holder.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = hasWaited ? queue(holder, "a") : null;
    if (hasWaited) {
      first.close();
    }
    Hold hold = hasWaited ? get(second) : first;
    CompletableFuture<Throwable> told = slowListenerOf(hold);
    CompletableFuture<Boolean> toldFirst = queue(client(), "a").thenApply(next -> told.isDone());

    assertThat(client().admin().breakHold("a", hold.id())).isTrue();

    assertThat(get(toldFirst)).isTrue();
    assertThat(get(told)).hasMessageContaining("broken through the admin interface");
  }

  @Test
  void aHolderThatIsCutOffRunsOutFirst() throws Exception {
    FaultProxy proxy = proxy();
    Hold hold = client(proxy, "5s").mutex("a").acquire(PATIENCE);
    CompletableFuture<Boolean> overlapped = queue(client(), "a").thenApply(next -> hold.isValid());
    MutexClient operator = client();

    proxy.cut();
    assertThat(operator.admin().breakHold("a", hold.id())).isTrue();

    assertThat(get(overlapped)).isFalse();
    proxy.heal();
  }

  @Test
  void aHolderLearnsOfABreakThatCameDuringAnOutage() throws Exception {
    FaultProxy proxy = proxy();
    Hold hold = client(proxy, "10m").mutex("a").acquire(PATIENCE);
    MutexClient operator = client();
    CompletableFuture<Boolean> overlapped = queue(operator, "a").thenApply(next -> hold.isValid());

    proxy.refuse();
    assertThat(operator.admin().breakHold("a", hold.id())).isTrue();
    assertThat(operator.admin().inspect("a").orElseThrow().holdId()).isEqualTo(hold.id());
    proxy.heal();

    assertThat(get(overlapped)).isFalse();
  }

  @Test
  void aHolderOfTheFirstReleaseIsNotBrokenSinceItCannotBeTold() throws Exception {
    String id = UUID.randomUUID().toString();
    String node = createSequential(root + "/a/_c_" + id + "-lock-", "dmutex/1 4711 web-3 ");

    assertThatThrownBy(() -> client().admin().breakHold("a", id))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll("pid 4711", "web-3", "earlier release");
    assertThat(outsider().checkExists().forPath(node).getVersion()).isZero();
  }
}
