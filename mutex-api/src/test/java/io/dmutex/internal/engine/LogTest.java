package io.dmutex.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.RestartWaitException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LocationAwareLogger;

/** What a client logs. It reads standard error, where the tests' logger writes. */
@Isolated
class LogTest {
  private static final Duration LONG = ScriptedBackend.LONG;

  final ManualThreads time = new ManualThreads();
  final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT);
  final MutexClient client = new EngineClient(backend, time);
  final ByteArrayOutputStream log = new ByteArrayOutputStream();
  final PrintStream standardError = System.err;

  @BeforeEach
  void listen() throws Exception {
    setLevel(LocationAwareLogger.INFO_INT);
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void stopListening() throws Exception {
    System.setErr(standardError);
    setLevel(LocationAwareLogger.ERROR_INT);
  }

  @Test
  void aStartIsOneLine() {
    new EngineClient(backend, time).close();

    assertThat(lines()).containsExactly("Lock client started on the script, lease 10s");
  }

  @Test
  void anOutageIsOneLineAtEachEnd() {
    backend.onRequest = request -> request.listener().unreachable(new IOException("no route"));
    for (int i = 0; i < 5; i++) {
      client.mutex("a" + i).acquireAsync(LONG);
      time.advance(Duration.ofSeconds(1));
    }
    assertThat(lines()).containsExactly("Cannot use the script: no route");

    backend.requests.forEach(request -> request.listener().confirmed(time.now() + LONG.toNanos()));
    time.advance(Duration.ofSeconds(5));

    assertThat(lines()).hasSize(2).endsWith("Can use the script again");
  }

  @Test
  void aFailureThatIsCuredOrLeavesAHoldRenewedIsNoOutage() throws Exception {
    CompletableFuture<Hold> hold = client.mutex("a").acquireAsync(LONG);
    ScriptedBackend.Request request = backend.next();
    request.listener().unreachable(new IOException("connection closed"));
    request.grant();
    time.advance(Duration.ofSeconds(3));
    request.listener().unreachable(new IOException("one server of three is down"));
    time.advance(Duration.ofSeconds(3));

    assertThat(lines()).isEmpty();
    hold.join().close();
  }

  @Test
  void aRestartWaitIsOneLineAtEachEnd() {
    RestartWaitException wait =
        new RestartWaitException("it has restarted", Duration.ofSeconds(5), time);
    backend.onRequest = request -> request.listener().unreachable(wait);
    client.mutex("a").acquireAsync(LONG);
    client.mutex("b").acquireAsync(LONG);

    time.advance(Duration.ofSeconds(4));
    assertThat(lines())
        .singleElement()
        .asString()
        .contains("restart wait has begun", "it has restarted");
    time.advance(Duration.ofSeconds(4));
    assertThat(lines()).hasSize(2).endsWith("The restart wait on the script is over");
  }

  @Test
  void aBurstOfLossesIsOneLine() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    for (int i = 0; i < 20; i++) {
      client.mutex("a" + i).acquire();
      backend.next().listener().lost("its session expired");
      time.advance(Duration.ofMillis(i < 19 ? 50 : 1_000));
    }
    client.mutex("last").acquire();
    client.close();

    assertThat(lines())
        .containsExactly(
            "Lost 20 holds. The first: Lost lock \"a0\": its session expired",
            "Lost lock \"last\": its client was closed");
  }

  @Test
  void onlyAHoldThatNobodyCanCloseDrawsAWarningAndItStaysHeld() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    client.mutex("closed").acquire().close();
    client.mutex("locked").asLock().lock();
    client.mutex("async").callAsync(LONG, hold -> new CompletableFuture<>());
    Hold kept = client.mutex("kept").acquire();
    backend.requests.clear();
    WeakReference<Hold> leaked = new WeakReference<>(client.mutex("leaked").acquire());
    ScriptedBackend.Request request = backend.next();

    client
        .mutex("called")
        .call(
            LONG,
            hold -> {
              time.advance(Duration.ZERO);
              while (!leaked.refersTo(null)) {
                System.gc();
              }
              time.advance(Duration.ofMinutes(1));
              return true;
            });

    assertThat(lines()).singleElement().asString().contains("\"leaked\"", "without being closed");
    assertThat(request.ends()).hasValue(0);
    kept.close();
  }

  private List<String> lines() {
    return log.toString(UTF_8)
        .lines()
        .map(line -> line.substring(line.indexOf(" - ") + 3))
        .toList();
  }

  /** This logger has no other way to change a level, and all other tests want it quiet. */
  private static void setLevel(int level) throws ReflectiveOperationException {
    for (Class<?> type : List.of(Engine.class, EngineHold.class, LossLog.class, OutageLog.class)) {
      Logger logger = LoggerFactory.getLogger(type);
      Field field = logger.getClass().getDeclaredField("currentLogLevel");
      field.setAccessible(true);
      field.setInt(logger, level);
    }
  }
}
