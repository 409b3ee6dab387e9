package io.dmutex.testkit.fake.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Backends;
import io.dmutex.spi.SerialExecutor;
import io.dmutex.spi.Ticket;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The memory backend, behind a door that an outage shuts. */
public final class FakeServer implements AutoCloseable {
  private static final Map<String, FakeServer> OPEN = new ConcurrentHashMap<>();
  private static final long NEVER = Long.MAX_VALUE / 4;

  private final String name = UUID.randomUUID().toString();
  private final Backend locks = Backends.open("memory://" + name);

  // Only tasks of this executor touch the fields below it.
  private final Executor serial = new SerialExecutor(ForkJoinPool.commonPool());
  private final Map<Key, Visit> visits = new HashMap<>();
  private final List<Runnable> afterOutage = new ArrayList<>();
  private boolean down;

  private FakeServer() {}

  /** Returns a new server, which clients can find until it is closed. */
  public static FakeServer start() {
    FakeServer server = new FakeServer();
    OPEN.put(server.name, server);
    return server;
  }

  static FakeServer named(String name) {
    FakeServer server = OPEN.get(name);
    if (server == null) {
      throw new IllegalArgumentException(
          "A fake:// URI must come from FakeLocks.uri(), of a fake that is open in this JVM");
    }
    return server;
  }

  /** Returns where clients find it. */
  public String uri() {
    return FakeProvider.SCHEME + "://" + name;
  }

  /** Returns the id of the hold that has the lock. */
  public Optional<String> holderOf(String lock) {
    return supplyAsync(() -> locks.inspect(lock), serial).join().join().map(MutexInfo::holdId);
  }

  /** Tells the lock's holder that it is lost, and then frees it. False if there is no holder. */
  public boolean lose(String lock) {
    Optional<String> holder = holderOf(lock);
    Optional<Visit> found =
        supplyAsync(() -> holder.map(id -> visits.get(new Key(lock, id))), serial).join();
    if (found.isEmpty()) {
      return false;
    }
    Visit visit = found.get();
    visit.attempt.lost("the test said so");
    visit.ended.join(); // The engine ends the attempt once it has told the holder.
    return true;
  }

  /** Begins an outage. */
  public void goDown() {
    Runnable shut =
        () -> {
          down = true;
          visits.values().forEach(visit -> visit.attempt.unreachable(outage()));
        };
    runAsync(shut, serial).join();
  }

  /** Ends the outage. */
  public void comeBack() {
    Runnable open =
        () -> {
          down = false;
          for (Visit visit : visits.values()) {
            if (visit.ticket != null && visit.attempt.waits()) {
              visit.attempt.confirmed(System.nanoTime() + NEVER);
            }
          }
          afterOutage.forEach(Runnable::run);
          afterOutage.clear();
        };
    runAsync(open, serial).join();
  }

  @Override
  public void close() {
    if (OPEN.remove(name) != null) {
      locks.close();
    }
  }

  Ticket request(Attempt attempt) {
    Visit visit = new Visit(attempt);
    serial.execute(() -> arrive(visit));
    return () ->
        supplyAsync(() -> leave(visit), serial)
            .thenCompose(Function.identity())
            .whenComplete((ending, never) -> visit.ended.complete(true));
  }

  <T> CompletableFuture<T> ask(Function<Backend, CompletableFuture<T>> question) {
    return supplyAsync(
            () -> down ? CompletableFuture.<T>failedFuture(outage()) : question.apply(locks),
            serial)
        .thenCompose(Function.identity());
  }

  private void arrive(Visit visit) {
    visits.put(visit.key, visit);
    if (!down) {
      admit(visit);
    } else if (visit.attempt.waits()) {
      visit.attempt.unreachable(outage());
      afterOutage.add(() -> admit(visit));
    } else {
      visit.attempt.refused(outage());
    }
  }

  private void admit(Visit visit) {
    if (visits.containsKey(visit.key)) {
      visit.ticket = locks.request(visit.attempt);
    }
  }

  private CompletableFuture<Ticket.Ending> leave(Visit visit) {
    Ticket ticket = visit.ticket;
    if (visits.remove(visit.key) != null && ticket != null) {
      if (!down) {
        return ticket.end();
      }
      afterOutage.add(ticket::end);
    }
    return completedFuture(Ticket.Ending.ENDED);
  }

  private static Exception outage() {
    return new ConnectException("the test took it down");
  }

  private record Key(String lock, String id) {}

  /** One attempt, from its request to its end. It has a ticket once it has been admitted. */
  private static final class Visit {
    final Attempt attempt;
    final Key key;
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    @Nullable Ticket ticket;

    Visit(Attempt attempt) {
      this.attempt = attempt;
      this.key = new Key(attempt.name(), attempt.id());
    }
  }
}
