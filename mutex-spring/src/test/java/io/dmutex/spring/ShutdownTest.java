package io.dmutex.spring;

import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.server.RedisServer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class ShutdownTest {
  static final Executor OWN_THREAD = task -> new Thread(task).start();

  static class Tasks {
    @WithMutex(value = "#{#name}", maxWait = "10m")
    public void run(String name, Runnable body) {
      body.run();
    }
  }

  /** Stops when a Redis connection factory does. */
  static class Connections implements SmartLifecycle {
    final CompletableFuture<Void> stopped = new CompletableFuture<>();

    @Override
    public void start() {}

    @Override
    public void stop() {
      stopped.complete(null);
    }

    @Override
    public boolean isRunning() {
      return !stopped.isDone();
    }

    @Override
    public int getPhase() {
      return 0;
    }
  }

  @EnableScheduling
  static class Job {
    static final AtomicInteger RUNS = new AtomicInteger();

    @Scheduled(fixedDelay = 5)
    @WithMutex(value = "job", skipIfBusy = true, minHold = "500ms")
    public void run() {
      RUNS.incrementAndGet();
    }
  }

  @Test
  void runningWorkFinishesUnderItsLockAndOtherWorkIsTurnedAway() {
    try (RedisServer redis = RedisServer.startLocal();
        Application app =
            new Application(
                redis.uri() + "?timeout=60s&lease=60s", Tasks.class, Connections.class)) {
      Tasks tasks = app.bean(Tasks.class);
      CompletableFuture<Hold> begun = new CompletableFuture<>();
      CompletableFuture<Void> finish = new CompletableFuture<>();
      CompletableFuture<Void> running =
          CompletableFuture.runAsync(
              () ->
                  tasks.run(
                      "a",
                      () -> {
                        begun.complete(CurrentHold.get());
                        finish.join();
                        tasks.run("needed to finish", () -> {});
                      }),
              OWN_THREAD);
      Hold hold = begun.join();
      CompletableFuture<Void> blocked =
          CompletableFuture.runAsync(() -> tasks.run("a", () -> fail("ran")), OWN_THREAD);
      eventually(() -> app.inspect("a").waiters() == 1);
      var heldWhenConnectionsStop =
          app.bean(Connections.class).stopped.thenApply(stop -> app.held());

      CompletableFuture<Void> closing = CompletableFuture.runAsync(app.context::close, OWN_THREAD);

      assertThatThrownBy(blocked::join).hasCauseInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> tasks.run("new", () -> fail("ran")))
          .isInstanceOf(IllegalStateException.class);
      assertThat(hold.isValid()).isTrue();
      assertThat(app.held()).containsExactly("a");
      assertThat(closing).isNotDone();
      finish.complete(null);
      running.join();
      closing.join();
      assertThat(heldWhenConnectionsStop.join()).isEmpty();
    }
  }

  @Test
  void aHoldTakenWithoutTheAnnotationIsWaitedForToo() throws Exception {
    try (Application app = new Application(Tasks.class)) {
      MutexClient client = app.bean(MutexClient.class);
      Hold hold = client.mutex("a").acquire();
      var blocked = client.mutex("a").acquireAsync(ClientChoiceTest.PATIENCE);
      CompletableFuture<Void> closing = CompletableFuture.runAsync(app.context::close, OWN_THREAD);
      assertThatThrownBy(blocked::join).hasCauseInstanceOf(IllegalStateException.class);
      assertThat(client.admin().inspect("a")).isPresent();
      hold.close();
      closing.join();
    }
  }

  @Test
  void aPausedContextStillLocksWhenItStartsAgain() {
    try (Application app = new Application(Tasks.class)) {
      app.context.stop();
      app.context.start();
      app.bean(Tasks.class).run("a", () -> assertThat(app.held()).containsExactly("a"));
    }
  }

  @Test
  void replicasShareAScheduledJob() {
    long start = System.nanoTime();
    try (Application one =
            new Application("memory://replicas", Job.class, ThreadPoolTaskScheduler.class);
        Application two =
            new Application("memory://replicas", Job.class, ThreadPoolTaskScheduler.class)) {
      eventually(() -> Job.RUNS.get() >= 3);
    }
    assertThat(Job.RUNS.get())
        .isLessThanOrEqualTo(1 + (int) ((System.nanoTime() - start) / 500_000_000));
  }
}
