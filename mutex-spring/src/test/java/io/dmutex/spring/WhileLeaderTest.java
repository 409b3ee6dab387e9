package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

class WhileLeaderTest {
  final String uri = "memory://" + UUID.randomUUID();

  /** What a leader works with. It notes its own life, in the phase that Spring stops first. */
  static class Inbox implements SmartLifecycle, DisposableBean {
    final List<String> events = new CopyOnWriteArrayList<>();
    final BlockingQueue<Long> terms = new LinkedBlockingQueue<>();
    final CompletableFuture<Void> tidied = new CompletableFuture<>();
    volatile boolean slowToTidy;
    private volatile boolean running;

    void consume(long term) throws InterruptedException {
      events.add("working");
      terms.add(term);
      try {
        Thread.sleep(Long.MAX_VALUE);
      } finally {
        events.add("interrupted");
        if (slowToTidy) {
          tidied.join();
        }
      }
    }

    @EventListener(ContextRefreshedEvent.class)
    void refreshed() throws InterruptedException {
      Thread.sleep(50); // Time for a leader that had started too early to show.
      events.add("refreshed");
    }

    @Override
    public void start() {
      running = true;
    }

    @Override
    public void stop() {
      running = false;
      events.add("stopped");
    }

    @Override
    public boolean isRunning() {
      return running;
    }

    @Override
    public void destroy() {
      events.add("destroyed");
    }
  }

  static class Consumer {
    private final Inbox inbox;

    Consumer(Inbox inbox) {
      this.inbox = inbox;
    }

    @WhileLeader("consumer")
    void consume(Hold term) throws InterruptedException {
      inbox.consume(term.fencingToken());
    }
  }

  static class Locked {
    @WithMutex(value = "orders", skipIfBusy = true)
    public <T> T run(Supplier<T> body) {
      return body.get();
    }
  }

  @Lazy
  static class Pair {
    private final Inbox inbox;

    Pair(Inbox inbox) {
      this.inbox = inbox;
    }

    @WhileLeader(value = "${topic:orders}", label = "${replica:blue}", permits = "${active:2}")
    public void consume() throws InterruptedException {
      inbox.consume(CurrentHold.get().fencingToken());
    }
  }

  static class Nested {
    private final Inbox inbox;
    private final Locked locked;

    Nested(Inbox inbox, Locked locked) {
      this.inbox = inbox;
      this.locked = locked;
    }

    @WhileLeader("orders")
    public void consume() throws InterruptedException {
      inbox.consume(locked.run(() -> CurrentHold.get().fencingToken()));
    }
  }

  static class Writer {
    private final Inbox inbox;
    private final JdbcTemplate jdbc;

    Writer(Inbox inbox, DataSource database) {
      this.inbox = inbox;
      jdbc = new JdbcTemplate(database);
    }

    @WhileLeader("writer")
    @Transactional
    public void write() {
      jdbc.update("update counter set n = n + 1");
      try {
        inbox.consume(0);
      } catch (InterruptedException end) {
        // Returning has the transaction commit, unless the lock was lost.
      }
    }
  }

  @Test
  void oneReplicaLeadsFromItsStartAndHandsOverBeforeAnyBeanStops() throws Exception {
    try (Application one = new Application(uri, Inbox.class, Consumer.class)) {
      Inbox first = one.bean(Inbox.class);
      long term = first.terms.take();
      try (Application two = new Application(uri, Inbox.class, Consumer.class)) {
        eventually(() -> two.inspect("consumer").waiters() == 1);
        assertThat(two.inspect("consumer").label()).isEqualTo("WhileLeaderTest.Consumer.consume");

        first.slowToTidy = true;
        var closing = CompletableFuture.runAsync(one.context::close, OWN_THREAD);
        eventually(() -> first.events.contains("interrupted"));
        assertThat(two.staysHeld("consumer")).isTrue();
        assertThat(two.bean(Inbox.class).terms).isEmpty();
        assertThat(first.events).containsExactly("refreshed", "working", "interrupted");

        first.tidied.complete(null);
        assertThat(two.bean(Inbox.class).terms.take()).isGreaterThan(term);
        closing.join();
        assertThat(first.events).endsWith("interrupted", "stopped", "destroyed");
      }
    }
  }

  @Test
  void aLossInterruptsTheWorkAndTheBeanStandsAgain() throws Exception {
    try (Application app = new Application(Inbox.class, Consumer.class)) {
      Inbox inbox = app.bean(Inbox.class);
      long term = inbox.terms.take();
      app.breakHold("consumer");
      assertThat(inbox.terms.take()).isGreaterThan(term);
      assertThat(inbox.events).endsWith("working", "interrupted", "working");
    }
  }

  @Test
  void permitsGiveSeveralLeadersEvenOfLazyBeans() throws Exception {
    try (Application one = new Application(uri, Inbox.class, Pair.class);
        Application two = new Application(uri, Inbox.class, Pair.class)) {
      List<Long> terms =
          List.of(one.bean(Inbox.class).terms.take(), two.bean(Inbox.class).terms.take());
      try (Application three = new Application(uri, Inbox.class, Pair.class)) {
        eventually(() -> three.inspect("orders").waiters() == 1);
        assertThat(three.rival.admin().holders("orders"))
            .allMatch(leader -> leader.label().equals("blue"))
            .map(MutexInfo::token)
            .isEqualTo(terms.stream().sorted().toList());
        assertThat(three.bean(Inbox.class).terms).isEmpty();
      }
    }
  }

  @Test
  void aLockedMethodReentersTheLeadersLock() throws Exception {
    try (Application app = new Application(Inbox.class, Locked.class, Nested.class)) {
      assertThat(app.bean(Inbox.class).terms.take()).isEqualTo(app.inspect("orders").token());
    }
  }

  @Test
  void theMethodHasItsTransactionWhichALossRollsBack() throws Exception {
    try (Application app =
        new Application(
            TransactionTest.Database.class,
            TransactionTest.UsualOrder.class,
            Inbox.class,
            Writer.class)) {
      Inbox inbox = app.bean(Inbox.class);
      inbox.terms.take();
      app.breakHold("writer");
      inbox.terms.take();
      JdbcTemplate jdbc = new JdbcTemplate(app.bean(DataSource.class));
      assertThat(jdbc.queryForObject("select n from counter", Integer.class)).isZero();
    }
  }

  @Test
  void aCallFromElsewhereIsRefused() {
    try (Application app = new Application(Inbox.class, Pair.class)) {
      assertThatIllegalStateException()
          .isThrownBy(app.bean(Pair.class)::consume)
          .withMessageContaining("Pair.consume was called outside its term");
    }
  }

  @Test
  void aPausedContextHandsOverAndStandsAgainWhenItStarts() throws Exception {
    try (Application app = new Application(Inbox.class, Consumer.class)) {
      long term = app.bean(Inbox.class).terms.take();
      app.context.stop();
      assertThat(app.held()).isEmpty();
      app.context.start();
      assertThat(app.bean(Inbox.class).terms.take()).isGreaterThan(term);
    }
  }

  @Test
  void workThatIgnoresItsInterruptCannotHangTheShutdown() {
    Application.runner()
        .withPropertyValues(
            "dmutex.uri=" + uri + "?lease=1s", "spring.lifecycle.timeout-per-shutdown-phase=50ms")
        .withUserConfiguration(Inbox.class, Consumer.class)
        .run(
            context -> {
              Inbox inbox = context.getBean(Inbox.class);
              inbox.slowToTidy = true;
              inbox.terms.take();
              assertThat(CompletableFuture.runAsync(context::close, OWN_THREAD))
                  .succeedsWithin(Duration.ofSeconds(20));
              inbox.tidied.complete(null);
            });
  }

  @Test
  void nobodyLeadsOnAMockedClient() {
    Application.runner()
        .withBean(MutexClient.class, () -> mock(MutexClient.class))
        .withUserConfiguration(Inbox.class, Pair.class)
        .run(context -> assertThat(context.getBean(Inbox.class).terms).isEmpty());
  }
}
