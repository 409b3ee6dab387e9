package io.dmutex.internal.engine;

import static io.dmutex.MutexEvent.Type.GRANTED;
import static io.dmutex.MutexEvent.Type.LOST;
import static io.dmutex.MutexEvent.Type.RELEASED;
import static io.dmutex.MutexEvent.Type.WAITING;
import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexEvent;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EventsTest {
  /** Each gives three events, so together they overflow the backlog. */
  private static final int FLOOD = 34_000;

  private final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT);
  private final ManualThreads threads = new ManualThreads();
  private final Map<String, List<MutexEvent.Type>> heard = new HashMap<>();

  @Test
  void aListenerThatIsFarBehindHearsTheEndOfEveryGrantThatItHeardOf() throws Exception {
    backend.onRequest = Request::grant;
    try (MutexClient client = new EngineClient(backend, threads)) {
      client.addListener(
          event ->
              heard
                  .computeIfAbsent(event.names().get(0), name -> new ArrayList<>())
                  .add(event.type()));
      client.mutex("lost").acquire();
      Request lost = backend.next();
      Hold released = client.mutex("released").acquire();
      for (int i = 0; i < FLOOD; i++) {
        client.mutex("flood").acquire().close();
      }
      lost.listener().lost("its key vanished");
      released.close();
      Hold unreported = client.mutex("unreported").acquire();
      threads.advance(Duration.ZERO); // The listener catches up.
      unreported.close();
      client.mutex("later").acquire().close();
      threads.advance(Duration.ZERO);
    }

    assertThat(heard.get("lost")).containsExactly(WAITING, GRANTED, LOST);
    assertThat(heard.get("released")).containsExactly(WAITING, GRANTED, RELEASED);
    assertThat(heard.get("unreported")).isNull();
    assertThat(heard.get("later")).containsExactly(WAITING, GRANTED, RELEASED);
    assertThat(frequency(heard.get("flood"), RELEASED))
        .isEqualTo(frequency(heard.get("flood"), GRANTED))
        .isLessThan(FLOOD);
  }
}
