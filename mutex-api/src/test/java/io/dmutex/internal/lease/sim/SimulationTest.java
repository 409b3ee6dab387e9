package io.dmutex.internal.lease.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Ddmutex.seeds=100000} runs longer, and {@code -Ddmutex.from=SEED} begins elsewhere. */
class SimulationTest {
  private static final long FROM = Long.getLong("dmutex.from", 0);
  private static final long SEEDS = Long.getLong("dmutex.seeds", 300);

  @Test
  void everyPromiseHoldsUnderFaults() {
    for (long seed = FROM; seed < FROM + SEEDS; seed++) {
      assertThat(run(seed, Flaw.NONE).violations()).as("seed " + seed).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void aStoreThatBreaksARuleIsCaught(Flaw flaw) {
    Pattern complaint = Pattern.compile(flaw.complaint);
    assertThat(
            LongStream.range(0, 1000)
                .mapToObj(seed -> String.join("\n", run(seed, flaw).violations()))
                .anyMatch(complaint.asPredicate()))
        .as("a seed with the complaint '%s'", complaint)
        .isTrue();
  }

  @Test
  void aSeedReplaysExactly() {
    for (long seed = 0; seed < 10; seed++) {
      Referee first = run(seed, Flaw.NONE);
      Referee second = run(seed, Flaw.NONE);
      assertThat(List.of(second.grants(), second.losses()))
          .as("seed " + seed)
          .containsExactly(first.grants(), first.losses());
    }
  }

  @Test
  void aHolderThatReachesAFlushedStoreKeepsItsHoldAndItsWaiterFollows() {
    Simulation simulation = new Simulation(1, Flaw.NONE);
    CompletableFuture<Hold> first = acquire(simulation);
    CompletableFuture<Hold> second = acquire(simulation);

    simulation.flush();
    simulation.time.advance(3 * Simulation.LEASE);

    assertThat(first.getNow(null).isValid()).isTrue();
    assertThat(second).isNotDone();
    first.getNow(null).releaseAsync();
    simulation.time.advance(Simulation.LEASE / 10);
    assertThat(second.getNow(null).fencingToken()).isGreaterThan(first.getNow(null).fencingToken());
  }

  @Test
  void readersWhoseClientHearsNoHintsEnterTogether() {
    Simulation simulation = new Simulation(1, Flaw.NONE);
    CompletableFuture<Hold> writer = acquire(simulation);
    Simulation.Node node = simulation.addNode();
    node.store().setSubscribed(false);
    List<CompletableFuture<Hold>> readers =
        Stream.generate(() -> node.client().mutex("a").shared().acquireAsync(Duration.ofHours(1)))
            .limit(8)
            .toList();
    simulation.time.advance(Simulation.LEASE / 20);

    writer.getNow(null).releaseAsync();
    // Too short for a heartbeat, or for a round of polling for each.
    simulation.time.advance(Simulation.LEASE / 11);

    assertThat(readers).allMatch(CompletableFuture::isDone);
  }

  @Test
  void aLockPassesOnInsideAClientThatIsCutOffAndLapsesWithTheHoldBeforeIt() {
    Simulation simulation = new Simulation(1, Flaw.NONE);
    Simulation.Node node = simulation.addNode(/* replicated= */ false);
    Hold first = acquire(simulation, node).getNow(null);
    CompletableFuture<Hold> next = acquire(simulation, node);
    Duration validity = first.remainingValidity();

    node.store().cutUntil = Long.MAX_VALUE;
    first.releaseAsync();
    simulation.time.advance(Simulation.LEASE / 100);

    Hold second = next.getNow(null);
    assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(second.remainingValidity()).isPositive().isLessThan(validity);
  }

  @Test
  void theRunsPassLocksOn() {
    Simulation simulation = new Simulation(0, Flaw.NONE);
    simulation.run();
    assertThat(simulation.server.passes).isGreaterThan(20);
  }

  private static CompletableFuture<Hold> acquire(Simulation simulation) {
    return acquire(simulation, simulation.addNode());
  }

  private static CompletableFuture<Hold> acquire(Simulation simulation, Simulation.Node node) {
    CompletableFuture<Hold> hold = node.client().mutex("a").acquireAsync(Duration.ofHours(1));
    simulation.time.advance(Simulation.LEASE / 10);
    return hold;
  }

  private static Referee run(long seed, Flaw flaw) {
    Simulation simulation = new Simulation(seed, flaw);
    simulation.run();
    return simulation.referee;
  }
}
