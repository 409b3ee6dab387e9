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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the transports write for one entry, beside the theory. */
class MessageCountTest {
  /**
   * A member that does not run for 3/8 of a lease may be dropped, and the new views add their
   * messages to the count. On a busy machine, an event loop can stand still for two seconds.
   */
  private static final String LEASE = "lease=10s";

  private static final int HEARTBEATS_OF_QUIET = 3;

  private record Entry(Scheme scheme, int members, int rank, int messages) {}

  private static final Map<Entry, Group> IDLE_GROUPS = new HashMap<>();
  private static final Group RING = new Group(Scheme.TOKEN_RING, 4, LEASE);

  static List<Entry> entries() {
    return List.of(
        new Entry(Scheme.CENTRAL, 3, 0, 0),
        new Entry(Scheme.CENTRAL, 5, 2, 3),
        new Entry(Scheme.RICART_AGRAWALA, 2, 1, 2),
        new Entry(Scheme.RICART_AGRAWALA, 5, 3, 8),
        new Entry(Scheme.TOKEN_RING, 3, 0, 6),
        new Entry(Scheme.TOKEN_RING, 3, 2, 7),
        new Entry(Scheme.TOKEN_RING, 5, 1, 14));
  }

  /** A new group waits a lease before it grants, so they all do that at the same time. */
  @BeforeAll
  static void startGroups() {
    for (Entry entry : entries()) {
      IDLE_GROUPS.put(entry, new Group(entry.scheme(), entry.members(), LEASE));
    }
    IDLE_GROUPS.values().forEach(Group::startWithoutWaiting);
    RING.startAll();
    IDLE_GROUPS.values().forEach(Group::awaitFullView);
  }

  @AfterAll
  static void closeGroups() {
    IDLE_GROUPS.values().forEach(Group::close);
    RING.close();
  }

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @MethodSource("entries")
  void anEntryIntoAnIdleGroupAndThenOnlyHeartbeats(Entry entry) throws Exception {
    Group group = IDLE_GROUPS.get(entry);
    long before = messagesOnceQuiet(group);
    // Only now: a group that is not yet quiet may still change its leader.
    MutexClient member = group.afterLeader(entry.rank());
    member.mutex("lock").acquire(TIMEOUT).close();

    assertThat(messagesOnceQuiet(group) - before).isEqualTo(entry.messages());
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aRingUnderFullLoadSendsOneMessageForEachEntry() throws Exception {
    Hold hold = RING.afterLeader(0).mutex("lock").acquire(TIMEOUT);
    Queue<CompletableFuture<Hold>> waiting = new ArrayDeque<>();
    for (int place = 1; place <= 100; place++) {
      waiting.add(RING.afterLeader(place % 4).mutex("lock").acquireAsync(TIMEOUT));
    }
    long before = messagesOnceQuiet(RING);
    while (!waiting.isEmpty()) {
      hold.close();
      hold = waiting.remove().get();
    }

    assertThat(messagesOnceQuiet(RING) - before).isEqualTo(100);
  }

  /** Waits until whole rounds of heartbeats pass with no other frame. */
  private static long messagesOnceQuiet(Group group) {
    int size = group.addresses().size();
    long quiet = HEARTBEATS_OF_QUIET * 2L * size * (size - 1);
    long tooLong = group.sent(HEARTBEAT) + 10 * quiet;
    while (group.sent(HEARTBEAT) < tooLong) {
      long others = otherFrames(group);
      long enough = group.sent(HEARTBEAT) + quiet;
      await()
          .atMost(TIMEOUT)
          .until(() -> group.sent(HEARTBEAT) >= enough || otherFrames(group) != others);
      if (otherFrames(group) == others) {
        return group.sent(MESSAGE);
      }
    }
    throw new AssertionError("An idle group sends more than heartbeats");
  }

  private static long otherFrames(Group group) {
    return group.sent(MESSAGE) + group.sent(UPKEEP);
  }
}
