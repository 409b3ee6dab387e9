package io.dmutex.redis;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shared holds, permits and minimum holds, where leases differ or messages are lost. */
class SharingTest extends RedisTestBase {
  private static final String SHORT_LEASE = "lease=2s";

  @Test
  void aWriterThatMissesTheLastReadersReleaseFindsItsGrantWithAHeartbeat() throws Exception {
    RedisServer own = closing(RedisServer.start());
    own.command("ACL", "SETUSER", "mute", "on", ">pw", "~*", "&*", "+@all", "-publish");
    String mute = "redis://mute:pw@" + own.address();
    // Its hour's lease is all that the writer is told to wait for.
    Hold reader = connect(mute, NO_HEARTBEAT).mutex("a").shared().acquire(PATIENCE);
    MutexClient client = settled(connect(own.uri(), "lease=4s"));
    CompletableFuture<Hold> writer = queue(client, "a");

    reader.close();

    assertThat(get(writer).fencingToken()).isGreaterThan(reader.fencingToken());
  }

  @Test
  void eachReaderLastsByItsOwnLease() throws Exception {
    MutexClient patient = client(NO_HEARTBEAT);
    FaultProxy network = closing(server.newProxy());
    Hold first = patient.mutex("a").shared().acquire(PATIENCE);
    behind(network, SHORT_LEASE).mutex("a").shared().acquire(PATIENCE);

    network.refuse();

    await().until(() -> patient.admin().holders("a").size() < 2);
    assertThat(patient.admin().holders("a")).extracting(MutexInfo::holdId).containsOnly(first.id());
    assertThat(outsider().pttl(prefix + "a")).isGreaterThan(Duration.ofMinutes(50).toMillis());
    first.close();
  }

  @Test
  void aLongLeaseThatHasBeenReleasedDoesNotKeepADeadReader() throws Exception {
    // Where INFO is denied, a record that outlived the key would pass for an eviction.
    RedisServer own =
        closing(RedisServer.builder().user("locks", "pw", "~* &* +@all -info").start());
    MutexClient patient = connect(own.uri(), NO_HEARTBEAT, "restart-wait=0s");
    FaultProxy network = closing(own.newProxy());
    Hold first = patient.mutex("a").shared().acquire(PATIENCE);
    connect(own.uri(network), SHORT_LEASE, "restart-wait=0s").mutex("a").shared().acquire(PATIENCE);
    CompletableFuture<Hold> writer = queue(patient, "a");

    network.refuse();
    first.close();

    assertThat(get(writer).isValid()).isTrue();
  }

  @OnBothDrivers
  void aDroppedConnectionLeavesNoOrphanPermit(String driver) throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient client = behind(network, NO_HEARTBEAT + "&" + driver);
    Hold other = client.semaphore("a", 3).acquire(PATIENCE);

    CompletableFuture<Void> grantDropped = network.dropNextReply();
    Hold hold = client.semaphore("a", 3).acquire(PATIENCE);
    get(grantDropped);
    assertThat(client.admin().holders("a")).hasSize(2);

    network.cut();
    hold.releaseAsync();
    network.heal();
    await().until(() -> client.admin().holders("a").size() == 1);
    other.close();
    assertThat(outsider().keys(prefix + "a*")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aGrantThatNoCallerSawLeavesNoMinimumEvenAfterALongOutage(Form form) throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient client = behind(network, SHORT_LEASE);
    MutexClient admin = client();
    client.mutex("b").acquire(PATIENCE).close();
    network.delay(Direction.TO_CLIENT, PATIENCE);
    CompletableFuture<Hold> call = form.ofAnHour(client, "a").acquireAsync(PATIENCE);
    await().until(() -> admin.admin().inspect("a").isPresent());

    network.refuse();
    call.cancel(false);
    Thread.sleep(3000);
    network.heal();

    await().until(() -> admin.admin().inspect("a").isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void aBrokenHoldWhoseHolderIsGoneEndsWithItsLease(Form form) throws Exception {
    FaultProxy network = closing(server.newProxy());
    Hold hold = form.ofAnHour(behind(network, "lease=4s"), "a").acquire(PATIENCE);
    MutexClient rival = client(NO_HEARTBEAT);
    CompletableFuture<Boolean> overlapped = queue(rival, "a").thenApply(next -> hold.isValid());
    network.cut();

    assertThat(rival.admin().breakHold("a", hold.id())).isTrue();

    assertThat(get(overlapped)).isFalse();
    network.heal();
  }

  /** With an hour's lease, no heartbeat can stand in for being told when to ask again. */
  @ParameterizedTest
  @EnumSource
  void waitersFollowAsEachMinimumEnds(Form form) throws Exception {
    MutexClient client = settled(client(NO_HEARTBEAT));
    Duration minimum = Duration.ofMillis(200);
    Form rival = form == Form.SHARED ? Form.EXCLUSIVE : form;
    long began = System.nanoTime();

    List<CompletableFuture<Void>> turns =
        List.of(form, rival, form, rival, form).stream()
            .map(each -> each.of(client, "a", minimum).acquireAsync(PATIENCE))
            .map(grant -> grant.thenAccept(Hold::close))
            .toList();

    get(CompletableFuture.allOf(turns.toArray(CompletableFuture[]::new)));
    assertThat(Duration.ofNanos(System.nanoTime() - began))
        .isGreaterThan(minimum.multipliedBy(form == Form.PERMIT ? 2 : 4));
  }

  @Test
  void aWaiterThatBecomesTheFirstIsToldWhenTheNextMinimumEnds() throws Exception {
    MutexClient client = settled(client(NO_HEARTBEAT));
    Form.PERMIT.of(client, "a", Duration.ofMillis(500)).acquire(PATIENCE).close();
    Form.PERMIT.of(client, "a", Duration.ofSeconds(1)).acquire(PATIENCE).close();

    CompletableFuture<Hold> first = Form.PERMIT.of(client, "a").acquireAsync(PATIENCE);
    CompletableFuture<Hold> second = Form.PERMIT.of(client, "a").acquireAsync(PATIENCE);

    assertThat(get(second).fencingToken()).isGreaterThan(get(first).fencingToken());
  }

  @Test
  void aLateMessageOfAGrantDoesNotEndItsMinimum() throws Exception {
    MutexClient client = settled(client(NO_HEARTBEAT));
    Hold hold = Form.EXCLUSIVE.ofAnHour(client, "a").acquire(PATIENCE);
    hold.close();

    String channel = server.command("PUBSUB", "CHANNELS", prefix + "grants:????*").get(0);
    server.command(
        "PUBLISH", channel, "1 %d 1 %s %sa".formatted(hold.fencingToken(), hold.id(), prefix));

    // The client has dealt with that message by the time it has had a later one.
    assertHandsOver(client(NO_HEARTBEAT), client, "b");
    assertThat(client.admin().inspect("a").map(MutexInfo::holdId)).hasValue(hold.id());
  }

  private MutexClient behind(FaultProxy network, String options) {
    return settled(connect(server.uri(network), "restart-wait=0s", "prefix=" + prefix, options));
  }
}
