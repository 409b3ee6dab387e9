package io.dmutex.peer.internal.algorithm;

import static io.dmutex.spi.Limits.EXCLUSIVE;
import static io.dmutex.spi.Limits.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The table checks exclusion and tokens at every entry. */
class CentralPassingTest {
  private final Table table = new Table(Scheme.CENTRAL, 3);

  @Test
  void aRunPassesWithoutTheCoordinatorAndEndsAtAnotherMembersPlace() {
    queue(2, 1);
    queue(1, 2, 3, 4);
    queue(2, 5);
    queue(1, 6);
    table.end(1);
    table.deliverAll();
    endUnheard(2, 3, 4);
    assertThat(table.entered).containsExactly(1L, 2L, 3L, 4L);

    table.deliverAll();
    assertThat(table.entered).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void aWithdrawalLetsNobodyInAndIsSkipped() {
    queue(1, 1, 2, 3);
    endUnheard(2);
    assertThat(table.entered).containsExactly(1L);

    endUnheard(1);
    assertThat(table.entered).containsExactly(1L, 3L);
  }

  @Test
  void aRunThatWithdrawsDuringAPassLeavesTheLockFree() {
    queue(1, 1, 2);
    table.end(1);
    table.end(2);
    queue(2, 3);

    assertThat(table.entered).containsExactly(1L, 3L);
  }

  @Test
  void aKeptHoldBeginsARun() {
    table.keep(1, new Claim(1, "lock", true, EXCLUSIVE));
    queue(1, 2);
    assertThat(table.entered).isEmpty();

    endUnheard(1);
    assertThat(table.entered).containsExactly(2L);
  }

  @Test
  void neitherATryNorAReaderJoinsARun() {
    queue(1, 1);
    table.tryOnce(1, 2);
    table.request(1, new Claim(3, "lock", true, SHARED));
    queue(1, 4);
    endUnheard(1);
    assertThat(table.turnedDown).containsExactly(2L);
    assertThat(table.entered).containsExactly(1L);

    table.deliverAll();
    assertThat(table.entered).containsExactly(1L, 3L);
  }

  private void queue(int member, long... claims) {
    for (long claim : claims) {
      table.request(member, claim);
    }
    table.deliverAll();
  }

  /** Ends claims of member 1, while nothing reaches the coordinator. */
  private void endUnheard(long... claims) {
    for (long claim : claims) {
      table.end(claim);
      table.deliverAll(1, 1);
    }
  }
}
