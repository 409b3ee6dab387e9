package io.dmutex.spring.internal.client;

import io.dmutex.MutexClient;
import io.dmutex.spi.Backends;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/** One of the two steps in which a closing context ends its lock clients. */
public final class GracefulShutdown implements SmartLifecycle {
  /** After message listeners and the web server have drained, and before executors wait. */
  private static final int DRAIN_PHASE = DEFAULT_PHASE - 4096;

  /** Just before a Redis connection factory stops. */
  private static final int CLOSE_PHASE = 1;

  private final ConfigurableApplicationContext context;
  private final int phase;
  private final Function<MutexClient, CompletableFuture<Void>> step;
  private volatile List<MutexClient> clients = List.of();
  private volatile boolean running;

  private GracefulShutdown(
      ConfigurableApplicationContext context,
      int phase,
      Function<MutexClient, CompletableFuture<Void>> step) {
    this.context = context;
    this.phase = phase;
    this.step = step;
  }

  /** Turns new work away and waits, as long as Spring lets a phase last, for the open holds. */
  public static SmartLifecycle drain(ConfigurableApplicationContext context) {
    return new GracefulShutdown(context, DRAIN_PHASE, Backends::drain);
  }

  /** Closes the clients while the connections that they may have borrowed still work. */
  public static SmartLifecycle close(ConfigurableApplicationContext context) {
    return new GracefulShutdown(
        context,
        CLOSE_PHASE,
        client -> {
          client.close();
          return CompletableFuture.completedFuture(null);
        });
  }

  /** Also creates a lazy client, so that a bad URI fails the start and not the first call. */
  @Override
  public void start() {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    clients =
        Arrays.stream(beans.getBeanNamesForType(MutexClient.class, false, true))
            .filter(name -> isClosedWithContext(beans, name))
            .map(name -> beans.getBean(name, MutexClient.class))
            .toList();
    running = true;
  }

  @Override
  public void stop(Runnable done) {
    running = false;
    // A context that is only paused, as in a test suite's cache, will start again.
    List<MutexClient> ending = context.isClosed() ? clients : List.of();
    CompletableFuture.allOf(ending.stream().map(step).toArray(CompletableFuture<?>[]::new))
        .thenRun(done);
  }

  @Override
  public void stop() {
    stop(() -> {});
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return phase;
  }

  private static boolean isClosedWithContext(ConfigurableListableBeanFactory beans, String name) {
    return beans.containsBeanDefinition(name)
        && !"".equals(beans.getBeanDefinition(name).getDestroyMethodName());
  }
}
