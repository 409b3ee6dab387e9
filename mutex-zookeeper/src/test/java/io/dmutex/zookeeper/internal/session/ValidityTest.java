package io.dmutex.zookeeper.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.internal.config.Timing;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ValidityTest {
  /** Close to where nanoTime wraps, which must make no difference. */
  private static final long START = Long.MAX_VALUE - Duration.ofSeconds(3).toNanos();

  // The leader may hear of a request 2 s late, and the margin is 1 s.
  private final Validity validity =
      new Validity(Timing.DEFAULT.withLease(Duration.ofSeconds(8)), at(0));

  @Test
  void readsAloneProveNothing() {
    validity.connectedAfter(at(0));
    for (int second = 0; second < 5; second++) {
      validity.answered(at(second), at(second));
    }

    assertThat(validity.until() - at(0)).isNegative();
  }

  @Test
  void theFirstWriteCountsFromTheConnection() {
    validity.connectedAfter(at(0));
    validity.wrote(at(1));

    assertThat(validity.until()).isEqualTo(at(7));
  }

  @Test
  void aWriteVouchesOnlyForRequestsThatTheLeaderMustHaveHeardOf() {
    for (int second = 0; second <= 5; second++) {
      validity.answered(at(second), at(second));
    }
    validity.wrote(at(5));

    assertThat(validity.until()).isEqualTo(at(3 + 7));
  }

  @Test
  void aSlowReplyCountsFromWhenItsRequestWasSent() {
    validity.answered(at(1), at(6));
    validity.wrote(at(7));
    assertThat(validity.until() - at(7)).isNegative();

    validity.wrote(at(8));
    assertThat(validity.until()).isEqualTo(at(1 + 7));
  }

  @Test
  void theClientsOwnPingsAreAssumedOnlyJustAfterJoiningItsSession() {
    validity.joinedAt(at(0));
    validity.wrote(at(1));
    assertThat(validity.until()).isEqualTo(at(1 + 3));

    validity.wrote(at(6));
    assertThat(validity.until()).isEqualTo(at(2 + 3));
  }

  private static long at(int seconds) {
    return START + Duration.ofSeconds(seconds).toNanos();
  }
}
