package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexListener;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The rules of {@link MutexListener}. */
final class Listeners {
  private Listeners() {}

  @Case
  static void aListenerSeesWaitsGrantsReleasesAndLossesInOrder(Scene s) throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    MutexListener listener =
        event -> {
          if (event.names().contains(s.name())) {
            seen.add(event.type().name());
            throw new IllegalStateException("A listener's failure must disturb nothing");
          }
        };
    s.a().addListener(listener);
    try {
      s.hold(s.a()).close();
      Hold other = s.hold(s.b());
      assertThat(s.a().mutex(s.name()).tryAcquire()).isEmpty();
      s.queue(s.a(), 1).cancel(false);
      other.close();
      Losses.inflict(s, s.name(), s.hold(s.a()));
      until("the loss is reported", () -> seen.contains("LOST"));
    } finally {
      s.a().removeListener(listener);
    }
    s.hold(s.a()).close();
    assertThat(String.join(" ", seen))
        .isEqualTo("WAITING GRANTED RELEASED WAITING BUSY WAITING CANCELLED WAITING GRANTED LOST");
  }
}
