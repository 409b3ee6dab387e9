package io.dmutex.internal.engine;

import static io.dmutex.MutexEvent.Type.GRANTED;
import static io.dmutex.internal.engine.ScriptedBackend.LONG;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexEvent;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Grant, loss, time-out, cancellation, release and shutdown, all at once in any mixture. */
class RacesTest {
  @AutoClose("shutdown")
  final ExecutorService threads = Executors.newCachedThreadPool();

  @Test
  void everyMixtureEndsEachAttemptOnceAndTellsOneStory() throws Exception {
    for (int seed = 0; seed < Integer.getInteger("dmutex.races", 250); seed++) {
      race(seed);
    }
  }

  private void race(int seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT);
    MutexClient client = MutexClients.of(backend);
    List<MutexEvent.Type> events = new CopyOnWriteArrayList<>();
    client.addListener(event -> events.add(event.type()));
    Duration maxWait = random.nextBoolean() ? LONG : Duration.ofNanos(1 + random.nextInt(400_000));
    CompletableFuture<Hold> result = client.mutex("a").acquireAsync(maxWait);
    Request request = backend.requests.element();
    AtomicInteger losses = new AtomicInteger();
    CompletableFuture<Void> listening =
        result.thenAccept(hold -> hold.onLost(loss -> losses.incrementAndGet()));

    boolean loses = random.nextBoolean();
    List<Runnable> racers = new ArrayList<>();
    racers.add(
        () -> {
          request.grant();
          if (loses) {
            request.listener().lost("the test said so");
          }
        });
    for (Runnable racer :
        List.<Runnable>of(
            () -> result.cancel(false),
            () -> result.thenAccept(Hold::releaseAsync),
            client::close)) {
      if (random.nextBoolean()) {
        racers.add(racer);
      }
    }
    runAtOnce(racers, random);
    client.close();

    String as = "seed " + seed;
    Hold hold = listening.handle((done, failure) -> failure == null ? result.join() : null).get();
    assertThat(backend.requests).as(as).allMatch(each -> each.ends().get() == 1);
    assertThat(events.stream().map(Enum::name).collect(joining(" ")))
        .as(as)
        .matches("WAITING (CANCELLED|UNAVAILABLE|GRANTED (RELEASED|LOST))");
    if (hold != null) {
      assertThat(events).as(as).contains(GRANTED);
      assertThat(hold.isValid()).as(as).isFalse();
      assertThat(losses).as(as).hasValue(events.contains(MutexEvent.Type.LOST) ? 1 : 0);
    }
  }

  private void runAtOnce(List<Runnable> racers, Random random) {
    Phaser start = new Phaser(racers.size());
    List<CompletableFuture<Void>> running = new ArrayList<>();
    for (Runnable racer : racers) {
      int spins = random.nextInt(2_000);
      Runnable delayed =
          () -> {
            start.arriveAndAwaitAdvance();
            for (int i = 0; i < spins; i++) {
              Thread.onSpinWait();
            }
            racer.run();
          };
      running.add(CompletableFuture.runAsync(delayed, threads));
    }
    running.forEach(CompletableFuture::join);
  }
}
