package io.dmutex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LostLockIT extends CliTestBase {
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
  void afterABreakAllWorkIsDeadBeforeTheNextGrant(Backend backend) {
    Invocation stuck = run(backend.uri(), STUBBORN, "--kill-after", "1h");
    awaitLine("ready");

    assertThat(survivorsAtNextGrant(backend, () -> breakHold(backend))).isEmpty();

    assertThat(stuck.fails(76)).contains("broken", "the command was stopped");
  }

  @ParameterizedTest
  @EnumSource
  void soItIsIfTheHolderCannotHearOfTheBreak(Backend backend) {
    try (FaultProxy network = backend.newProxy()) {
      Invocation stuck = run(backend.uri(network), STUBBORN);
      awaitLine("ready");
      Runnable cutAndBreak =
          () -> {
            network.cut();
            // Not through a new JVM, whose start could take most of the lease.
            backend.client().admin().breakHold(name, inspect(backend).orElseThrow().holdId());
          };

      assertThat(survivorsAtNextGrant(backend, cutAndBreak)).isEmpty();

      stuck.fails(76);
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
  void aCommandThatSucceedsAfterItsLockHasGoneDoesNotCountAsASuccess() throws Exception {
    // A file, since a holder that has noticed the loss by then has no input left to type into.
    Invocation holder =
        run(
            Backend.REDIS.uri(),
            "exec 2>&-; echo > ready; while [ -e ready ]; do sleep 0.02; done");
    awaitLine("ready");
    Backend.REDIS.redis().command("DEL", "dmutex:" + name);
    Files.delete(folder.resolve("ready"));
    holder.fails(76);
  }

  private void breakHold(Backend backend) {
    String holdId = inspect(backend).orElseThrow().holdId();
    dmutex(backend.uri(), "break", name, "--hold", holdId).endsQuietly(0);
  }
}
