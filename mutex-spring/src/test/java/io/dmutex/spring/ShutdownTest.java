package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.server.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class ShutdownTest {
  static class Tasks {
    @WithMutex(value = "#{#name}", maxWait = "10m")
    public void run(String name, Runnable body) {
      body.run();
    }

    @Async
    @WithMutex(value = "a", maxWait = "10m")
    public CompletableFuture<Void> submit(Runnable body) {
      body.run();
      return CompletableFuture.completedFuture(null);
    }
  }

  /** Spring waits for its tasks in a phase of the shutdown. */
  @EnableAsync
  static class Pool extends ThreadPoolTaskExecutor {
    Pool() {
      setCorePoolSize(8);
    }
  }

  /** Spring waits for its tasks, queued ones too, only when it destroys the bean. */
  @EnableAsync
  static class LatePool extends ThreadPoolTaskExecutor {
    LatePool() {
      setCorePoolSize(2);
      setWaitForTasksToCompleteOnShutdown(true);
      setAwaitTerminationSeconds(60);
    }
  }

  /** Handles a message as it stops and another as it is destroyed, and is older than the client. */
  static class Adapter extends Connections implements DisposableBean {
    final AtomicInteger handled = new AtomicInteger();
    final Tasks tasks;

    Adapter(Tasks tasks) {
      this.tasks = tasks;
    }

    @Override
    public void stop() {
      tasks.run("a", handled::incrementAndGet);
      super.stop();
    }

    @Override
    public void destroy() {
      tasks.run("a", handled::incrementAndGet);
    }

    @Override
    public int getPhase() {
      return Integer.MIN_VALUE;
    }
  }

  static class Leader implements DisposableBean {
    final CompletableFuture<MutexLostException> lost = new CompletableFuture<>();
    final Hold hold;
    boolean closed;

    Leader(MutexClient client) throws InterruptedException {
      hold = client.mutex("leader").acquire();
      hold.onLost(lost::complete);
    }

    @Override
    public void destroy() {
      hold.close();
      closed = true;
    }
  }

  static class ProxiedClient {
    @Bean
    MutexClient client() {
      return (MutexClient) new ProxyFactory(MutexClient.connect("memory://proxied")).getProxy();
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

  @Test
  void workOnAThreadOfItsOwnFinishesBeforeConnectionsStop() throws Exception {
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
      var heldWhenConnectionsStop =
          app.bean(Connections.class).stopped.thenApply(stop -> app.held());

      CompletableFuture<Void> closing = CompletableFuture.runAsync(app.context::close, OWN_THREAD);

      eventually(app.context::isClosed);
      assertThat(app.staysHeld("a")).isTrue();
      assertThat(hold.isValid()).isTrue();
      assertThat(closing).isNotDone();
      finish.complete(null);
      running.join();
      closing.join();
      assertThat(heldWhenConnectionsStop.join()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Pool.class, LatePool.class})
  void anExecutorFinishesTasksThatStillWaitForTheLock(Class<?> executor) throws Exception {
    try (Application app = new Application(executor, Tasks.class)) {
      Hold other = app.rival.mutex("a").acquire();
      Tasks tasks = app.bean(Tasks.class);
      AtomicInteger finished = new AtomicInteger();
      IntStream.range(0, 8).forEach(i -> tasks.submit(finished::incrementAndGet));
      int threads = app.bean(ThreadPoolTaskExecutor.class).getCorePoolSize();
      eventually(() -> app.inspect("a").waiters() == threads);

      CompletableFuture<Void> closing = CompletableFuture.runAsync(app.context::close, OWN_THREAD);
      eventually(app.context::isClosed);
      assertThat(app.staysHeld("a")).isTrue();
      other.close();

      closing.join();
      assertThat(finished).hasValue(8);
    }
  }

  @Test
  void locksWorkInTheLastPhaseAndInDestroyMethods() {
    Adapter adapter;
    try (Application app = new Application(Tasks.class, Adapter.class)) {
      adapter = app.bean(Adapter.class);
    }
    assertThat(adapter.handled).hasValue(2);
  }

  @Test
  void aHoldThatABeanKeepsForLifeClosesInItsDestroyMethod() {
    try (Application app = new Application(Leader.class)) {
      Leader leader = app.bean(Leader.class);
      // Well below the 30 s for which a shutdown waits for an open hold.
      assertThat(CompletableFuture.runAsync(app.context::close, OWN_THREAD))
          .succeedsWithin(Duration.ofSeconds(20));
      assertThat(leader.closed).isTrue();
      assertThat(leader.lost).isNotDone();
      assertThat(app.held()).isEmpty();
    }
  }

  @Test
  void locksOutliveTheRedisConnectionFactoryThatTheyWereSetUpFrom() {
    try (RedisServer redis = RedisServer.startLocal();
        MutexClient rival = MutexClient.connect(redis.uri() + "?timeout=60s")) {
      URI server = URI.create(redis.uri());
      LettuceConnectionFactory factory =
          new LettuceConnectionFactory(
              new RedisStandaloneConfiguration(server.getHost(), server.getPort()),
              LettuceClientConfiguration.builder()
                  .redisCredentialsProviderFactory(new RedisCredentialsProviderFactory() {})
                  .build());
      Application.runner()
          .withPropertyValues("dmutex.lease=60s", "dmutex.timeout=60s")
          .withBean(LettuceConnectionFactory.class, () -> factory)
          .withUserConfiguration(Tasks.class, Adapter.class, Leader.class)
          .run(
              context -> {
                Adapter adapter = context.getBean(Adapter.class);
                Leader leader = context.getBean(Leader.class);
                context.close();
                assertThat(adapter.handled).hasValue(2);
                assertThat(leader.closed).isTrue();
                assertThat(rival.admin().list("", 9)).isEmpty();
              });
    }
  }

  @Test
  void aHoldThatNobodyClosesIsLostWhenTheTimeIsUp() {
    Application.runner()
        .withPropertyValues(
            "dmutex.uri=memory://forgotten", "spring.lifecycle.timeout-per-shutdown-phase=50ms")
        .run(
            context -> {
              Hold hold = context.getBean(MutexClient.class).mutex("a").acquire();
              assertThat(CompletableFuture.runAsync(context::close, OWN_THREAD))
                  .succeedsWithin(Duration.ofSeconds(20));
              assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
            });
  }

  @ParameterizedTest
  @ValueSource(classes = {Tasks.class, ProxiedClient.class})
  void theClientWaitsForOpenHoldsAndTurnsOtherWorkAway(Class<?> beans) throws Exception {
    try (Application app = new Application(beans)) {
      MutexClient client = app.bean(MutexClient.class);
      Hold hold = client.mutex("a").acquire();
      var blocked = client.mutex("a").acquireAsync(Duration.ofMinutes(10));
      CompletableFuture<Void> closing = CompletableFuture.runAsync(app.context::close, OWN_THREAD);
      assertThatThrownBy(blocked::join).hasCauseInstanceOf(IllegalStateException.class);
      assertThat(hold.isValid()).isTrue();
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
}
