package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.peer.internal.algorithm.Scheme;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Members restart one by one with another configuration, under contention that {@link Rollout}
 * checks.
 */
@Execution(ExecutionMode.CONCURRENT)
class RollingChangeTest {
  private static final String LEASE = "lease=" + Rollout.LEASE;
  private static final long FLOOR = 4_000_000_000_000_000L;

  @Test
  void fromThreeMembersToFive() throws Exception {
    try (Rollout rollout = new Rollout(Scheme.CENTRAL)) {
      rollout.start("abc", "abc");
      MutexClient guest = rollout.connect("abc", LEASE);
      rollout.awaitGrantsAt("abc");

      rollout.start("dec", "abcde");
      rollout.assertGoesOn('a');
      rollout.start("b", "abcde");
      rollout.awaitGrantsAt("bcde");
      rollout.awaitGrantsAt(guest);
      rollout.start("a", "abcde");

      Group.awaitView(rollout.member('a'), 5);
      Group.awaitView(guest, 5);
    }
  }

  @Test
  void fromFiveMembersToThree() throws Exception {
    try (Rollout rollout = new Rollout(Scheme.RICART_AGRAWALA)) {
      rollout.start("abcde", "abcde");
      rollout.awaitGrantsAt("abcde");

      rollout.start("ab", "abc");
      rollout.assertGoesOn('c');
      rollout.start("c", "abc");
      rollout.awaitGrantsAt("abc");
      rollout.stop("de");

      rollout.awaitGrantsAt("abc");
    }
  }

  @Test
  void aReplacedMemberNeedsOnlyAMajorityOnTheNewList() throws Exception {
    try (Rollout rollout = new Rollout(Scheme.TOKEN_RING)) {
      rollout.start("abc", "abc");
      rollout.awaitGrantsAt("abc");

      rollout.start("da", "abd");
      rollout.assertGoesOn('b');
      rollout.stop("c");
      rollout.awaitGrantsAt("ad");
      rollout.start("b", "abd");

      Group.awaitView(rollout.member('b'), 3);
    }
  }

  /** The newcomers never dial b or c, and those stop without ever having lost their majority. */
  @Test
  void twoOfThreeMembersAreReplaced() throws Exception {
    try (Rollout rollout = new Rollout(Scheme.CENTRAL)) {
      rollout.start("abc", "abc");
      rollout.awaitGrantsAt("abc");

      rollout.start("ade", "ade");
      rollout.assertGoesOn('b');
      rollout.stop("bc");

      rollout.awaitGrantsAt("ade");
    }
  }

  @Test
  void aProcessThatListsOnlyItselfStopsNobodyEvenIfItCameFirst() throws Exception {
    try (Rollout rollout = new Rollout(Scheme.CENTRAL)) {
      rollout.start("c", "c");
      rollout.awaitGrantsAt("c");

      rollout.start("ab", "abc");
      rollout.awaitGrantsAt("ab");
      rollout.start("c", "c");

      rollout.assertGoesOn('a');
      assertThatThrownBy(() -> rollout.member('c').mutex("free").acquire(Duration.ofSeconds(1)))
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContainingAll("has the list", "its group may still be granting");
    }
  }

  @Test
  void aProcessWithAFarLongerLeaseStopsNobody() {
    try (Rollout rollout = new Rollout(Scheme.CENTRAL)) {
      rollout.start("c", "abc", "lease=10m");

      rollout.start("ab", "abc");

      rollout.awaitGrantsAt("ab");
    }
  }

  @Test
  void aShorterLeaseWaitsForTheLongerOne() throws Exception {
    try (Rollout rollout = new Rollout(Scheme.CENTRAL, Duration.ofSeconds(6))) {
      rollout.start("abc", "abc", "lease=6s");
      rollout.awaitGrantsAt("abc");
      Hold old = rollout.member('a').mutex("held").acquire(TIMEOUT);

      rollout.start("bc", "abc", "lease=2s");
      rollout.awaitGrantsAt("b");

      assertThat(old.isValid()).isFalse();
    }
  }

  @Test
  void aTokenFloorIsIntroducedAndAppliesToEveryGuest() throws Exception {
    String withFloor = LEASE + "&token-floor=" + FLOOR;
    try (Rollout rollout = new Rollout(Scheme.CENTRAL)) {
      rollout.start("abc", "abc");
      MutexClient guest = rollout.connect("abc", LEASE);
      rollout.awaitGrantsAt("abc");
      Group.assertRefused(rollout.connect("abc", withFloor), "has token-floor=0, not " + FLOOR);

      rollout.start("a", "abc", withFloor);
      rollout.assertGoesOn('b');
      rollout.start("bc", "abc", withFloor);
      rollout.awaitGrantsAt("abc");
      rollout.awaitGrantsAt(rollout.connect("abc", withFloor));

      try (Hold hold = guest.mutex("other").acquire(TIMEOUT)) {
        assertThat(hold.fencingToken()).isGreaterThan(FLOOR);
        for (MutexClient client : List.of(guest, rollout.member('a'))) {
          assertThat(client.admin().inspect("other").orElseThrow().token())
              .isEqualTo(hold.fencingToken());
        }
      }
    }
  }

  @Test
  void aMajorityThatDropsTheFloorCountsOnFromTheLastToken() {
    try (Rollout rollout = new Rollout(Scheme.CENTRAL)) {
      rollout.start("abc", "abc", LEASE + "&token-floor=" + FLOOR);
      rollout.awaitGrantsAt("abc");

      rollout.start("ab", "abc");

      rollout.awaitGrantsAt("ab");
    }
  }
}
