package io.dmutex.peer.processes;

import static io.dmutex.peer.Group.TIMEOUT;
import static io.dmutex.peer.processes.Replicas.LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.Faults;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One group for each algorithm lives through everything in turn, since JVMs are slow to start. */
class SeparateJvmsTest {
  private static final String LOCK = "lock";
  private static final String BYSTANDER = "bystander";
  private static final String JOB = "job";

  private final List<Long> tokens = new ArrayList<>();
  private Replicas replicas;

  @ParameterizedTest
  @EnumSource
  @Execution(ExecutionMode.CONCURRENT)
  void survivesKillsASplitAndRestartsWithRisingTokens(Scheme scheme) throws Exception {
    try (Replicas started = new Replicas(scheme)) {
      replicas = started;
      replicas.start(0, 1, 2);
      killTheHolder();
      killTheLeaderWhileItHostsAGuest();
      cutOffTheLeaderWhileItHolds();
      restartOneByOne();
      assertThat(replicas.member(0).tryOnce(JOB)).as("a killed member's minimum").isEqualTo("busy");
      restartAllAtOnce();
    }

    assertThat(tokens).hasSize(10).isSorted().doesNotHaveDuplicates();
  }

  /** In a ring, this is also the member with the token. */
  private void killTheHolder() throws Exception {
    int holder = replicas.leader() + 1;
    PeerProcess next = replicas.member(holder + 1);
    PeerProcess leader = replicas.member(holder + 2);
    leader.hold(BYSTANDER);
    tokens.add(replicas.member(holder).hold(LOCK));
    replicas.member(holder).holdForAtLeastAnHour(JOB);
    next.ask(LOCK);

    replicas.member(holder).close();
    long killedAt = System.nanoTime();
    tokens.add(next.awaitGrant(LOCK));

    assertWithinTwoLeasesOf(killedAt);
    assertStillHolds(leader, next);
    next.release(LOCK);
    replicas.start(holder);
  }

  private void killTheLeaderWhileItHostsAGuest() throws Exception {
    int leader = replicas.leader();
    Address host = replicas.address(leader);
    AtomicBoolean mayMove = new AtomicBoolean();
    MutexClient guest =
        replicas.group.connect(
            replicas.group.guestUri(),
            member -> {
              if (!mayMove.get() && !member.equals(host)) {
                throw new UnknownHostException();
              }
              return member;
            });
    replicas.member(leader + 1).hold(BYSTANDER);
    Hold first = guest.mutex(LOCK).acquire(TIMEOUT);
    tokens.add(first.fencingToken());
    CompletableFuture<Hold> second = guest.mutex(LOCK).acquireAsync(TIMEOUT);
    mayMove.set(true);

    replicas.member(leader).close();
    long killedAt = System.nanoTime();
    tokens.add(second.get().fencingToken());

    assertWithinTwoLeasesOf(killedAt);
    assertThat(first.isValid()).isFalse();
    assertStillHolds(replicas.member(leader + 1), replicas.member(leader + 2));
    guest.close();
    replicas.start(leader);
  }

  private void cutOffTheLeaderWhileItHolds() throws Exception {
    int leader = replicas.leader();
    PeerProcess minority = replicas.member(leader);
    PeerProcess majority = replicas.member(leader + 1);
    tokens.add(minority.hold(LOCK));
    majority.ask(LOCK);

    Faults links = replicas.linksOf(leader);
    links.cut();
    tokens.add(majority.awaitGrant(LOCK));

    assertThat(minority.holds(LOCK)).isFalse();
    assertThat(minority.tryOnce("free")).isEqualTo("unavailable");
    assertThat(majority.tryOnce("free")).isEqualTo("granted");
    links.heal();
    replicas.awaitFullView();
    assertThat(minority.tryOnce(LOCK)).isEqualTo("busy");
    majority.release(LOCK);
  }

  private void restartOneByOne() throws Exception {
    for (int slot = 0; slot < 3; slot++) {
      replicas.member(slot + 1).hold(BYSTANDER);
      tokens.add(replicas.member(slot).hold(LOCK));
      replicas.member(slot).leave();
      replicas.start(slot);
      assertStillHolds(replicas.member(slot + 1), replicas.member(slot));
    }
  }

  private void restartAllAtOnce() throws Exception {
    for (int slot = 0; slot < 3; slot++) {
      replicas.member(slot).close();
    }
    replicas.start(0, 1, 2);
    tokens.add(replicas.member(1).hold(LOCK));
  }

  private static void assertStillHolds(PeerProcess holder, PeerProcess foreign) throws Exception {
    assertThat(foreign.tryOnce(BYSTANDER)).isEqualTo("busy");
    assertThat(holder.holds(BYSTANDER)).isTrue();
    holder.release(BYSTANDER);
  }

  private static void assertWithinTwoLeasesOf(long start) {
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(LEASE.multipliedBy(2));
  }
}
