package io.dmutex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LostLockIT extends CliTestBase {
  /** A child, an orphan and a process without our variables, none of which ends on TERM. */
  private static final String STUBBORN =
      """
      exec 2> /dev/null
      (trap '' TERM; sleep 120 & echo $! >> pids)
      (trap '' TERM; exec env -i sleep 120) & echo $! >> pids
      trap 'echo TERM > told' TERM
      echo $$ >> pids
      echo > ready
      """
          + IDLE;

  @ParameterizedTest
  @EnumSource
  void underAPartitionAllWorkIsDeadBeforeTheNextRunStarts(Backend backend) {
    try (FaultProxy network = backend.newProxy()) {
      Invocation first = run(backend.uri(network), STUBBORN, "--kill-after", "1h");
      awaitLine("ready");
      assertThat(read("pids").lines()).hasSize(3).allMatch(CliTestBase::isRunning);
      Invocation second =
          run(backend.uri(), "for p in $(cat pids); do grep -sv ') Z ' /proc/$p/stat; done; true");
      awaitWaiters(backend, 1);

      network.cut();

      assertThat(second.endsQuietly(0)).as("survivors").isEmpty();
      assertThat(first.fails(76)).contains("Lost lock", name);
      assertThat(read("told")).isEqualTo("TERM\n");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHolderIsNotDisturbedByTimeOrAShortOutage(Backend backend) throws Exception {
    try (FaultProxy network = backend.newProxy()) {
      Invocation holder = run(backend.uri(network), "echo > ready; read line");
      awaitLine("ready");
      Thread.sleep(Backend.LEASE.toMillis() / 2);
      network.stall();
      Thread.sleep(Backend.LEASE.toMillis() / 5);
      network.heal();
      Thread.sleep(Backend.LEASE.toMillis() / 2);
      holder.type("done\n");
      holder.endsQuietly(0);
    }
  }

  @Test
  void aHolderIsNotDisturbedWhenTheServerGrantsAFarShorterLease() {
    try (ZooKeeperServer server = ZooKeeperServer.start()) {
      run(server.uri() + "?lease=24h", "sleep 1").endsQuietly(0);
    }
  }

  @Test
  void aWrapperThatWakesFromAPauseWithoutItsLockKillsTheWork() throws Exception {
    Invocation paused = run(Backend.REDIS.uri(), STUBBORN);
    awaitLine("ready");
    paused.signal("STOP");
    try (Hold successor = hold(Backend.REDIS)) {
      paused.signal("CONT");
      paused.fails(76);
      assertThat(read("pids").lines()).noneMatch(CliTestBase::isRunning);
      assertThat(inspect(Backend.REDIS).orElseThrow().holdId()).isEqualTo(successor.id());
    }
  }

  @Test
  void aCommandThatSucceedsAfterItsLockHasGoneDoesNotCountAsASuccess() {
    Invocation holder = run(Backend.REDIS.uri(), "echo > ready; read line");
    awaitLine("ready");
    Backend.REDIS.redis().command("DEL", "dmutex:" + name);
    holder.type("done\n");
    holder.fails(76);
  }

  @Test
  void killingTheWrapperLeavesTheCommandRunningWithoutTheLock() throws Exception {
    Invocation killed = run(Backend.REDIS.uri(), "echo $$ > pid; " + IDLE);
    String pid = awaitLine("pid");
    killed.signal("KILL");
    hold(Backend.REDIS).close();
    assertThat(isRunning(pid)).isTrue();
  }
}
