package io.dmutex.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A running context with the starter, and a rival client on the same locks. */
final class Application implements AutoCloseable {
  /** For what must happen: long enough for a loaded machine. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  static final Executor OWN_THREAD = task -> new Thread(task).start();

  final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
  final MutexClient rival;

  Application(Class<?>... beans) {
    this("memory://" + UUID.randomUUID(), beans);
  }

  Application(String uri, Class<?>... beans) {
    rival = MutexClient.connect(uri);
    TestPropertyValues.of("dmutex.uri=" + uri).applyTo(context);
    context.register(beans);
    context.register(AopAutoConfiguration.class, MutexAutoConfiguration.class);
    context.refresh();
  }

  static ApplicationContextRunner runner() {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                AopAutoConfiguration.class,
                MutexAutoConfiguration.class,
                MutexObservabilityAutoConfiguration.class));
  }

  /** Returns all that a failed start says. */
  static String failureOf(ApplicationContextRunner runner) {
    List<String> messages = new ArrayList<>();
    runner.run(
        context -> {
          assertThat(context).hasFailed();
          for (Throwable e = context.getStartupFailure(); e != null; e = e.getCause()) {
            messages.add(e.getMessage());
          }
        });
    return String.join("\n", messages);
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE).until(condition);
  }

  /** Tells whether the lock stays busy for long enough that a release under way would show. */
  boolean staysHeld(String name) throws InterruptedException {
    Optional<Hold> taken = rival.mutex(name).tryAcquire(Duration.ofMillis(200));
    taken.ifPresent(Hold::close);
    return taken.isEmpty();
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  List<String> held() {
    return rival.admin().list("", 100).stream().map(MutexInfo::name).toList();
  }

  MutexInfo inspect(String name) {
    return rival.admin().inspect(name).orElseThrow();
  }

  void breakHold(String name) {
    assertThat(rival.admin().breakHold(name, inspect(name).holdId())).isTrue();
  }

  @Override
  public void close() {
    rival.close();
    context.close();
  }
}
