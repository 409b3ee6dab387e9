package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static io.dmutex.peer.internal.wire.Traffic.Kind.HEARTBEAT;
import static io.dmutex.peer.internal.wire.Traffic.Kind.MESSAGE;
import static io.dmutex.peer.internal.wire.Traffic.Kind.UPKEEP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.peer.internal.algorithm.Scheme;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the transports write for one entry, beside the theory. */
class MessageCountTest {
  private static final String LEASE = "lease=3s";
  private static final int HEARTBEATS_OF_QUIET = 3;

  @ParameterizedTest(name = "{0}, {1} members, rank {2}: {3} messages")
  @Execution(ExecutionMode.CONCURRENT)
  @CsvSource({
    "CENTRAL, 3, 0, 0",
    "CENTRAL, 5, 2, 3",
    "RICART_AGRAWALA, 2, 1, 2",
    "RICART_AGRAWALA, 5, 3, 8",
    "TOKEN_RING, 3, 0, 6",
    "TOKEN_RING, 3, 2, 7",
    "TOKEN_RING, 5, 1, 14"
  })
  void anEntryIntoAnIdleGroupAndThenOnlyHeartbeats(Scheme scheme, int size, int rank, int messages)
      throws Exception {
    try (Group group = Group.started(scheme, size, LEASE)) {
      long before = messagesOnceQuiet(group, size);
      // Only now: a group that is not yet quiet may still change its leader.
      MutexClient member = group.afterLeader(rank);
      member.mutex("lock").acquire(TIMEOUT).close();

      assertThat(messagesOnceQuiet(group, size) - before).isEqualTo(messages);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aRingUnderFullLoadSendsOneMessageForEachEntry() throws Exception {
    try (Group group = Group.started(Scheme.TOKEN_RING, 4, LEASE)) {
      Hold hold = group.afterLeader(0).mutex("lock").acquire(TIMEOUT);
      Queue<CompletableFuture<Hold>> waiting = new ArrayDeque<>();
      for (int place = 1; place <= 100; place++) {
        waiting.add(group.afterLeader(place % 4).mutex("lock").acquireAsync(TIMEOUT));
      }
      long before = messagesOnceQuiet(group, 4);
      while (!waiting.isEmpty()) {
        hold.close();
        hold = waiting.remove().get();
      }

      assertThat(messagesOnceQuiet(group, 4) - before).isEqualTo(100);
    }
  }

  /** Waits until whole rounds of heartbeats pass with no other frame. */
  private static long messagesOnceQuiet(Group group, int size) {
    for (int tries = 0; tries < 10; tries++) {
      long others = group.sent(MESSAGE) + group.sent(UPKEEP);
      long enough = group.sent(HEARTBEAT) + HEARTBEATS_OF_QUIET * 2L * size * (size - 1);
      await().atMost(TIMEOUT).until(() -> group.sent(HEARTBEAT) >= enough);
      if (group.sent(MESSAGE) + group.sent(UPKEEP) == others) {
        return group.sent(MESSAGE);
      }
    }
    throw new AssertionError("An idle group sends more than heartbeats");
  }
}
