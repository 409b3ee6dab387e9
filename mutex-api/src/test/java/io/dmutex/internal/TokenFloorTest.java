package io.dmutex.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenFloorTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 1L << 60, 1L << 62})
  void tokensRiseAboveTheFloorAndAdminShowsTheSame(long floor) throws Exception {
    try (MutexClient client = MutexClient.connect("memory://floor?token-floor=" + floor)) {
      long last = floor;
      for (int i = 0; i < 3; i++) {
        try (Hold hold = client.mutex("a").acquire()) {
          assertThat(hold.fencingToken()).isGreaterThan(last);
          last = hold.fencingToken();
          assertThat(client.admin().inspect("a").map(MutexInfo::token)).contains(last);
          assertThat(client.admin().list("", 9)).map(MutexInfo::token).containsExactly(last);
        }
      }
    }
  }

  @Test
  void aClientWithoutTheFloorUsesTheHighestThatAnyHasHad() throws Exception {
    long lifted;
    try (MutexClient client = MutexClient.connect("memory://mixed?token-floor=" + (1L << 60))) {
      lifted = client.mutex("a").acquire().fencingToken();
    }
    try (MutexClient client = MutexClient.connect("memory://mixed")) {
      assertThat(client.mutex("a").acquire().fencingToken()).isGreaterThan(lifted);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "1.5", "1e9", "4611686018427387905", "99999999999999999999"})
  void aFloorThatLeavesNoRoomOrIsNoNumberIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect("memory://floor?token-floor=" + text))
        .withMessage("token-floor must be a whole number from 0 to 4611686018427387904");
  }
}
