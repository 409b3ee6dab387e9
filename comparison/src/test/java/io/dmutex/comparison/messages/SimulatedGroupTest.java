package io.dmutex.comparison.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.results.Messages;
import io.dmutex.comparison.subject.Subject;
import org.junit.jupiter.api.Test;

class SimulatedGroupTest {
  @Test
  void centralTakesThreeMessagesAndOneRoundTrip() {
    Messages counted = new SimulatedGroup(Subject.CENTRAL, 9).measure();

    assertThat(counted.idle().messages()).isEqualTo(3);
    assertThat(counted.idle().roundTrips()).isEqualTo(1);
    assertThat(counted.loaded().roundTrips()).isEqualTo(1);
  }

  @Test
  void ricartAgrawalaAsksEveryoneAndHandsOverInHalfARoundTrip() {
    Messages counted = new SimulatedGroup(Subject.RICART_AGRAWALA, 9).measure();

    assertThat(counted.idle().messages()).isEqualTo(16);
    assertThat(counted.loaded().messages()).isEqualTo(16);
    assertThat(counted.loaded().roundTrips()).isEqualTo(0.5);
  }

  @Test
  void aBusyRingNeedsFewerMessagesThanAnIdleOne() {
    Messages counted = new SimulatedGroup(Subject.TOKEN_RING, 9).measure();

    assertThat(counted.idle().messages()).isGreaterThanOrEqualTo(9);
    assertThat(counted.loaded().messages()).isEqualTo(1);
  }
}
