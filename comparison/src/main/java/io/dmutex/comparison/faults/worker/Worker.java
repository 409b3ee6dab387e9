package io.dmutex.comparison.faults.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Pulse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A worker JVM: one client, its contenders, and the runner's orders. It also runs on the last
 * release's jar, with exclusive holds only. So it may use nothing of the testkit, and for those
 * only that release's public API.
 */
public final class Worker {
  /** Marks the messages in a worker's output. */
  public static final String PREFIX = "@";

  /** One more than there are locks, so that two threads of one client also contend. */
  public static final int THREADS = 3;

  private final Message.Setup setup;
  private final Clock clock;
  private final Duration lease;
  private final Random seeds;
  private final Channel channel = new Channel(System.out);
  private final List<Contender> contenders = new ArrayList<>();
  private @Nullable MutexClient client;

  private Worker(Message.Setup setup) {
    this.setup = setup;
    clock = new Clock(setup.clockOrigin());
    lease = Duration.ofMillis(setup.leaseMillis());
    seeds = new Random(setup.seed());
  }

  /** Serves the runner until that ends. */
  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      new Worker((Message.Setup) Message.parse(input.readLine())).serve(input);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Worker.class).error("The worker cannot go on", e);
    }
    Runtime.getRuntime().halt(0);
  }

  @SuppressWarnings("try") // The pulse works by being open.
  private void serve(BufferedReader input) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> fail(e));
    // Orders wait for contenders, which wait for the answers that this thread reads.
    Executor orders = Executors.newSingleThreadExecutor();
    try (Pulse pulse = new Pulse(setup.name(), clock, channel::report)) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        Message message = Message.parse(line);
        if (message instanceof Message.Answer answer) {
          channel.answered(answer);
        } else if (message instanceof Message.LetGo letGo) {
          channel.letGo(letGo.hold());
        } else if (message instanceof Message.Focus focus) {
          channel.focus(focus);
        } else {
          orders.execute(() -> obey((Message.Order) message));
        }
      }
    }
  }

  private void obey(Message.Order order) {
    List<String> findings = new ArrayList<>();
    try {
      switch (order.verb()) {
        case OPEN -> {
          client =
              setup.detours().isEmpty()
                  ? MutexClient.connect(setup.uri())
                  : DetouredClient.connect(setup.uri(), setup.detours());
          work();
        }
        case CLOSE -> stop(/* closing= */ true);
        case REST -> stop(/* closing= */ false);
        case WORK -> work();
        case SURVEY -> Locks.NAMES.forEach(lock -> obstacleTo(lock).ifPresent(findings::add));
        case INSPECT ->
            client()
                .admin()
                .inspect(order.arguments().get(0))
                .map(Worker::describe)
                .ifPresent(findings::add);
        case LIST -> client().admin().list("", 100).forEach(info -> findings.add(describe(info)));
        case FLOOD -> new Overload(client(), "flood-").runFor(lease.plus(lease.dividedBy(2)));
        case BREAK ->
            client().admin().breakHold(order.arguments().get(0), order.arguments().get(1));
      }
    } catch (MutexUnavailableException e) {
      findings.add("unavailable: " + e.getMessage());
    } catch (InterruptedException | RuntimeException e) {
      fail(e);
    }
    channel.send(new Message.Done(clock.now(), findings));
  }

  private void work() {
    Defect defect = setup.defect();
    Locks locks =
        defect == null
            ? Locks.of(client())
            : new BrokenLocks(client(), defect, lease, channel::hasStayed);
    for (int number = 0; number < THREADS; number++) {
      contenders.add(new Contender(setup, number, seeds.nextLong(), locks, channel));
    }
    contenders.forEach(Contender::start);
  }

  private void stop(boolean closing) throws InterruptedException {
    contenders.forEach(contender -> contender.stop(closing));
    if (closing) {
      client().close();
    }
    for (Contender contender : contenders) {
      contender.awaitEnd();
    }
    contenders.clear();
  }

  private Optional<String> obstacleTo(String lock) {
    Optional<String> holder = client().admin().inspect(lock).map(Object::toString);
    if (holder.isPresent()) {
      return holder;
    }
    Optional<Hold> hold = client().mutex(lock).tryAcquire();
    hold.ifPresent(taken -> taken.releaseAsync().exceptionally(lost -> null).join());
    return hold.isPresent() ? Optional.empty() : Optional.of(lock + " is busy, but has no holder");
  }

  private static String describe(MutexInfo info) {
    return Message.describeHold(info.name(), info.holdId(), info.token(), info.pid());
  }

  private MutexClient client() {
    return Objects.requireNonNull(client);
  }

  private void fail(Throwable e) {
    LoggerFactory.getLogger(Worker.class).error("Unexpected", e);
    channel.report(new Event.Failed(clock.now(), setup.name(), e.toString()));
  }
}
