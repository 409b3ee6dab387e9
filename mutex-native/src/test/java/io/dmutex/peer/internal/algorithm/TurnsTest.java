package io.dmutex.peer.internal.algorithm;

import static io.dmutex.spi.Limits.EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TurnsTest {
  @ParameterizedTest
  @CsvSource({"CENTRAL, 1 2 3 4 5", "RICART_AGRAWALA, 1 2 3 4 5", "TOKEN_RING, 1 5 2 4 3"})
  void waitersEnterInOrderOfArrivalOrOfTheRing(Scheme scheme, String order) {
    Table table = new Table(scheme, 4);
    long claim = 0;
    for (int member : new int[] {1, 3, 3, 0, 2}) {
      table.request(member, ++claim);
      table.deliverAll();
    }
    for (int turn = 0; turn < claim; turn++) {
      table.end(table.entered.get(turn));
      table.deliverAll();
    }

    assertThat(table.entered).map(String::valueOf).containsExactly(order.split(" "));
  }

  @ParameterizedTest
  @EnumSource
  void reservationsBeyondTheLimitAllBlockAndLeaveOneLock(Scheme scheme) {
    Table table = new Table(scheme, 3);
    table.reserve(new Claim(1, "lock", true, EXCLUSIVE));
    table.reserve(new Claim(2, "lock", true, EXCLUSIVE));
    table.deliverAll();
    table.request(1, 3);
    table.request(2, 4);
    table.end(1);
    table.deliverAll();
    assertThat(table.entered).isEmpty();

    table.end(2);
    table.deliverAll();
    assertThat(table.entered).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void aReservationThatEndsBesideAnExclusiveHoldFreesNoExtraPermit(Scheme scheme) {
    Table table = new Table(scheme, 3);
    table.keep(1, new Claim(1, "lock", true, EXCLUSIVE));
    table.reserve(new Claim(2, "lock", true, 2));
    table.deliverAll();
    for (long claim = 3; claim <= 5; claim++) {
      table.request(2, new Claim(claim, "lock", true, 2));
    }
    table.end(2);
    table.deliverAll(0, 2);
    table.end(1);
    table.deliverAll(1, 2);
    table.deliverAll();

    assertThat(table.entered).containsExactly(3L, 4L);
  }

  @ParameterizedTest
  @EnumSource
  void aHeldNameBlocksNoOther(Scheme scheme) {
    Table table = new Table(scheme, 3);
    table.request(1, new Claim(1, "a", true, EXCLUSIVE));
    table.deliverAll();
    table.request(2, new Claim(2, "a", true, EXCLUSIVE));
    table.request(2, new Claim(3, "b", true, EXCLUSIVE));
    table.request(1, new Claim(4, "c", false, EXCLUSIVE));
    table.deliverAll();

    assertThat(table.entered).containsExactlyInAnyOrder(1L, 3L, 4L);
  }
}
