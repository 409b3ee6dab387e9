package io.dmutex.spring.internal.lifecycle;

import io.dmutex.Leadership;
import io.dmutex.MutexClient;
import io.dmutex.spring.internal.method.LockedMethods;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * Has a context's {@code @WhileLeader} methods stand for as long as every other bean works.
 *
 * <p>No phase comes after the default one, which the application's own beans may have. So it starts
 * and stops on the context's events, and is a lifecycle only for a context that is paused.
 */
public final class Elections
    implements ApplicationListener<ContextClosedEvent>, SmartLifecycle, DisposableBean, Ordered {
  private final ApplicationContext context;
  private final LockedMethods methods;
  private final GracefulShutdown shutdown;
  private final List<Leadership> standing = new ArrayList<>();
  private boolean refreshed;
  private boolean running;

  /** Serves the beans of that context. */
  public Elections(ApplicationContext context, LockedMethods methods, GracefulShutdown shutdown) {
    this.context = context;
    this.methods = methods;
    this.shutdown = shutdown;
  }

  /** Unordered, so that it comes after the application's own listeners, which may prepare data. */
  @EventListener
  public synchronized void onRefresh(ContextRefreshedEvent event) {
    if (event.getApplicationContext().equals(context)) {
      refreshed = true;
      start();
    }
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext().equals(context)) {
      stop();
    }
  }

  @Override
  public synchronized void start() {
    if (refreshed && !running) {
      running = true;
      for (LockedMethods.Candidate candidate : methods.candidates()) {
        MutexClient client = context.getBean(MutexClient.class);
        candidate.method().stand(client, candidate.bean()).ifPresent(standing::add);
      }
    }
  }

  /** Each candidate closes on a thread of its own, so that slow work delays no other hand-over. */
  @Override
  public void stop() {
    SimpleAsyncTaskExecutor threads = new SimpleAsyncTaskExecutor("dmutex-resign-");
    threads.setDaemon(true);
    shutdown.await(closeAll(threads), "@WhileLeader methods have not returned");
  }

  /** A start that fails after the refresh may neither publish an event nor stop a lifecycle. */
  @Override
  public void destroy() {
    stop();
  }

  @Override
  public synchronized boolean isRunning() {
    return running;
  }

  /** First, since executors refuse tasks from the moment that they hear of the closing. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  /** An application's own multicaster must not let the closing run ahead of the hand-over. */
  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  private synchronized CompletableFuture<Void> closeAll(Executor threads) {
    CompletableFuture<?>[] closing =
        standing.stream()
            .map(leadership -> CompletableFuture.runAsync(leadership::close, threads))
            .toArray(CompletableFuture<?>[]::new);
    standing.clear();
    running = false;
    return CompletableFuture.allOf(closing);
  }
}
