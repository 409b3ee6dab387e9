package io.dmutex.redis;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.server.RedisServer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The store keeps the highest floor, so tokens rise whichever client is granted next. */
class TokenFloorTest extends RedisTestBase {
  private static final long FLOOR = 1L << 62;

  @Test
  void aWaiterThatQueuedBeforeTheFloorRoseGetsItToo() throws Exception {
    MutexClient low = client(NO_HEARTBEAT);
    Hold first = client(NO_HEARTBEAT).mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> early = queue(low, "a");
    MutexClient high = client(NO_HEARTBEAT, "token-floor=" + FLOOR);
    CompletableFuture<Hold> later = queue(high, "a");
    assertThat(high.admin().inspect("a").map(MutexInfo::token)).hasValue(first.fencingToken());

    first.close();
    assertThat(get(early).fencingToken()).isGreaterThan(FLOOR);
    get(early).close();
    assertThat(get(later).fencingToken()).isGreaterThan(get(early).fencingToken());
    assertThat(low.admin().inspect("a").map(MutexInfo::token)).hasValue(get(later).fencingToken());
    get(later).close();

    assertThat(client().mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(get(later).fencingToken());
  }

  @Test
  void tokensRiseWhenALockIsPassedOnByAClientThatHasNotHeardOfTheFloor() throws Exception {
    MutexClient low = client(NO_HEARTBEAT);
    Hold first = low.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> early = queue(low, "a");
    client(NO_HEARTBEAT, "token-floor=" + FLOOR).mutex("b").acquire(PATIENCE);
    CompletableFuture<Hold> late = queue(low, "a");

    first.close();
    assertThat(get(early).fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(low.admin().inspect("a").map(MutexInfo::token)).hasValue(get(early).fencingToken());
    get(early).close();
    assertThat(get(late).fencingToken()).isGreaterThan(FLOOR + get(early).fencingToken());
  }

  @Test
  void anHeirGetsItsHoldersFloorThoughTheClockIsBehindTheTokens() throws Exception {
    RedisServer own = closing(RedisServer.start());
    MutexClient low = settled(connect(own.uri(), NO_HEARTBEAT));
    low.mutex("b").acquire(PATIENCE).close();
    // As if the clock had gone back an hour.
    own.command("EVAL", "return redis.call('INCRBY', 'dmutex:\\255token', '3600000000')", "0");
    Hold first = connect(own.uri(), NO_HEARTBEAT).mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> holder = queue(low, "a");
    CompletableFuture<Hold> heir = queue(low, "a");
    connect(own.uri(), NO_HEARTBEAT, "token-floor=" + FLOOR).mutex("b").acquire(PATIENCE);

    first.close();
    assertThat(get(holder).fencingToken()).isGreaterThan(FLOOR);
    get(holder).close();

    assertThat(get(heir).fencingToken()).isGreaterThan(get(holder).fencingToken());
  }

  @Test
  void aClientThatHasSeenTheFloorBringsItBackToAnEmptiedServer() throws Exception {
    RedisServer own = closing(RedisServer.start());
    long before;
    try (MutexClient high = connect(own.uri(), "lease=2s", "token-floor=" + FLOOR);
        Hold hold = high.mutex("a").acquire(PATIENCE)) {
      before = hold.fencingToken();
    }
    MutexClient low = connect(own.uri(), "lease=2s");
    low.mutex("b").acquire(PATIENCE).close();

    own.command("FLUSHALL");

    assertThat(low.mutex("a").acquire(PATIENCE).fencingToken()).isGreaterThan(before);
  }
}
