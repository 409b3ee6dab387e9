package io.dmutex.peer.internal.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReliableLinkTest {
  private record Numbered(int number) implements Message {}

  private static final List<Numbered> MESSAGES =
      IntStream.range(0, 3 * ReliableLink.WINDOW).mapToObj(Numbered::new).toList();

  private final Queue<Message> forth = new ArrayDeque<>();
  private final Queue<Message> back = new ArrayDeque<>();
  private final ReliableLink sender = new ReliableLink(7, forth::add);
  private final ReliableLink receiver = new ReliableLink(7, back::add);
  private final List<Message> arrived = new ArrayList<>();

  @Test
  void sendsNoMoreThanAWindowUntilSomeHaveArrived() {
    MESSAGES.forEach(sender::send);
    assertThat(forth).hasSize(ReliableLink.WINDOW);

    exchange(() -> false);
    assertThat(arrived).isEqualTo(MESSAGES);
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void deliversOnceAndInOrderWhateverIsLost(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    MESSAGES.forEach(sender::send);
    for (int round = 0; round < 200; round++) {
      exchange(() -> random.nextInt(1000) == 0);
      sender.probe();
      sender.probe(); // Two receipts of one gap, and so duplicates.
    }

    assertThat(arrived).isEqualTo(MESSAGES);
    assertThat(forth).as("probes, once all has arrived").isEmpty();
  }

  @Test
  void ignoresTheFramesOfAnotherView() {
    assertThat(receiver.receive(new ReliableLink.Data(8, 1, 0, new Numbered(1)))).isNull();
    assertThat(receiver.receive(new ReliableLink.Data(7, 1, 0, new Numbered(2))))
        .isEqualTo(new Numbered(2));
  }

  private void exchange(BooleanSupplier loses) {
    while (!forth.isEmpty() || !back.isEmpty()) {
      boolean outward = !forth.isEmpty();
      ReliableLink.Frame frame = (ReliableLink.Frame) (outward ? forth : back).remove();
      Message body = loses.getAsBoolean() ? null : (outward ? receiver : sender).receive(frame);
      if (body != null) {
        arrived.add(body);
      }
    }
  }
}
