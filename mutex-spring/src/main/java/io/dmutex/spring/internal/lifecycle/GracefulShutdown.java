package io.dmutex.spring.internal.lifecycle;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Keeps a closing context's lock clients open for as long as any other bean can want a lock.
 *
 * <ol>
 *   <li>As the context begins to close, every other bean is made to depend on this one.
 *   <li>After executors and adapters have stopped, its {@link #lifecycle} waits for annotated calls
 *       on threads that Spring does not wait for. It refuses nothing.
 *   <li>After the other beans have been destroyed, {@link #destroy} turns new work away, waits for
 *       open holds and closes the clients.
 * </ol>
 *
 * The two waits, and that for the {@link Elections} before them, share the time that Spring allows
 * one phase.
 */
public final class GracefulShutdown
    implements ApplicationListener<ContextClosedEvent>, DisposableBean {
  /** This bean's name. */
  public static final String BEAN_NAME = "dmutexShutdown";

  private static final Logger LOG = LoggerFactory.getLogger(GracefulShutdown.class);
  private static final String TIMEOUT_PROPERTY = "spring.lifecycle.timeout-per-shutdown-phase";
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  /** Just before a Redis connection factory stops. */
  private static final int PHASE = 1;

  private final ConfigurableApplicationContext context;
  private final RunningCalls calls;
  private volatile Map<String, MutexClient> clients = Map.of();
  private volatile Duration timeLeft;

  /** Serves the clients that the context owns. */
  public GracefulShutdown(ConfigurableApplicationContext context, RunningCalls calls) {
    this.context = context;
    this.calls = calls;
    timeLeft =
        Binder.get(context.getEnvironment())
            .bind(TIMEOUT_PROPERTY, Duration.class)
            .orElse(DEFAULT_TIMEOUT);
  }

  /** A bean of its own: Spring stops a lifecycle's dependents before it, whatever their phase. */
  public SmartLifecycle lifecycle() {
    return new Phase();
  }

  /**
   * Spring destroys a bean's dependents before it, and otherwise the newest bean first. Without
   * this, an executor that is older than the client would finish its tasks after it had closed.
   */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (!event.getApplicationContext().equals(context)) {
      return;
    }
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    Set<String> outliving = new HashSet<>();
    clients.keySet().forEach(client -> beans.registerDependentBean(client, BEAN_NAME));
    addWithDependencies(BEAN_NAME, outliving);
    String[] names = beans.getSingletonNames();
    for (int i = names.length - 1; i >= 0; i--) {
      if (!outliving.contains(names[i])) {
        beans.registerDependentBean(BEAN_NAME, names[i]);
      }
    }
  }

  @Override
  public void destroy() {
    await(
        CompletableFuture.allOf(
            clients.values().stream()
                .map(MutexClients::drain)
                .toArray(CompletableFuture<?>[]::new)),
        "holds are still open, and will be lost");
    clients.values().forEach(MutexClient::close);
  }

  /** Also creates a lazy client, so that a bad URI fails the start and not the first call. */
  private void findClients() {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    Map<String, MutexClient> owned = new LinkedHashMap<>();
    for (String name : beans.getBeanNamesForType(MutexClient.class, false, true)) {
      if (isClosedWithContext(beans, name)) {
        owned.put(name, beans.getBean(name, MutexClient.class));
      }
    }
    clients = owned;
  }

  /** Waits for as long as is left. A context that is only paused uses none of that up. */
  void await(CompletableFuture<Void> end, String otherwise) {
    long start = System.nanoTime();
    try {
      end.get(timeLeft.toNanos(), NANOSECONDS);
    } catch (TimeoutException | ExecutionException e) {
      LOG.warn("After {}, {}", TIMEOUT_PROPERTY, otherwise);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (context.isClosed()) {
      timeLeft = timeLeft.minusNanos(System.nanoTime() - start);
    }
  }

  private void addWithDependencies(String name, Set<String> names) {
    if (names.add(name)) {
      for (String dependency : context.getBeanFactory().getDependenciesForBean(name)) {
        addWithDependencies(dependency, names);
      }
    }
  }

  private static boolean isClosedWithContext(ConfigurableListableBeanFactory beans, String name) {
    return beans.containsBeanDefinition(name)
        && !"".equals(beans.getBeanDefinition(name).getDestroyMethodName());
  }

  private final class Phase implements SmartLifecycle {
    private volatile boolean running;

    @Override
    public void start() {
      findClients();
      running = true;
    }

    @Override
    public void stop() {
      running = false;
      // A context that is only paused, as in a test suite's cache, will start again.
      if (context.isClosed()) {
        await(calls.end(), "@WithMutex methods are still running");
      }
    }

    @Override
    public boolean isRunning() {
      return running;
    }

    @Override
    public int getPhase() {
      return PHASE;
    }
  }
}
