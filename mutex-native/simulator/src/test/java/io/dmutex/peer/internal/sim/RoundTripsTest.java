package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.sim.Script.LEASE;
import static io.dmutex.peer.internal.sim.Script.ROUND_TRIP;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.Scheme;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The failure layer adds no round trip to the algorithms' own. */
class RoundTripsTest {
  @ParameterizedTest
  @CsvSource({"CENTRAL, 1, 1", "RICART_AGRAWALA, 1, 0.5", "TOKEN_RING, 2.5, 0.5"})
  void aFreeLockAndAHandOverAmongFive(Scheme scheme, double free, double handOver) {
    Script script = Script.settled(scheme, 5, 0);
    SimulatedAttempt first = script.ask(script.ranked(1), "lock");
    assertThat(script.within(LEASE, first::isValid)).isEqualTo((long) (free * ROUND_TRIP));

    SimulatedAttempt second = script.ask(script.ranked(2), "lock");
    script.pass(LEASE);
    first.end();
    assertThat(script.within(LEASE, second::isValid)).isEqualTo((long) (handOver * ROUND_TRIP));
  }
}
