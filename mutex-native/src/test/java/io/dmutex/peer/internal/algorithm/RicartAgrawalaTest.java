package io.dmutex.peer.internal.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.RicartAgrawala.Reply;
import io.dmutex.peer.internal.algorithm.Table.Sent;
import org.junit.jupiter.api.Test;

/** The points on which descriptions of the algorithm go wrong. */
class RicartAgrawalaTest {
  private final Table table = new Table(Scheme.RICART_AGRAWALA, 3);

  @Test
  void aHolderDefersAndItsRepliesAreTheOnlyRelease() {
    table.request(2, 1);
    table.deliverAll();
    table.request(0, 2);
    table.deliverAll();
    assertThat(table.entered).containsExactly(1L);

    table.sent.clear();
    table.end(1);
    assertThat(table.sent).containsExactly(new Sent(2, 0, new Reply(2, 1)));
  }

  @Test
  void aRequesterDefersWhenItsOwnRequestIsEarlier() {
    table.request(2, 1);
    table.deliver(2, 0);
    table.request(0, 2);
    table.deliver(0, 2); // The reply, which is not enough to enter.
    table.deliver(0, 2);

    assertThat(table.entered).isEmpty();
    assertThat(table.hasMessage(2, 0)).isFalse();
  }

  @Test
  void theLowerMemberWinsAtEqualTimes() {
    table.request(2, 1);
    table.request(1, 2);
    table.deliverAll();

    assertThat(table.entered).containsExactly(2L);
  }

  @Test
  void aReplyCountsOnlyForTheRequestThatItAnswers() {
    table.request(0, 1);
    table.deliver(0, 1);
    table.deliver(0, 2);
    table.end(1);
    table.request(0, 2);
    table.deliver(1, 0);
    table.deliver(2, 0);
    assertThat(table.entered).isEmpty();

    table.deliverAll();
    assertThat(table.entered).containsExactly(2L);
  }

  @Test
  void aWithdrawnRequestSendsItsDeferredReplies() {
    table.request(0, 1);
    table.request(1, 2);
    table.deliver(1, 0);
    assertThat(table.sent).noneMatch(sent -> sent.message() instanceof Reply);

    table.end(1);
    assertThat(table.sent).contains(new Sent(0, 1, new Reply(2, 0)));
  }

  @Test
  void aTryIsToldBusyInsteadOfBeingDeferred() {
    table.request(0, 1);
    table.deliverAll();
    table.tryOnce(1, 2);
    table.deliverAll();
    table.end(1);
    table.deliverAll();

    assertThat(table.turnedDown).containsExactly(2L);
    assertThat(table.entered).containsExactly(1L);
  }
}
