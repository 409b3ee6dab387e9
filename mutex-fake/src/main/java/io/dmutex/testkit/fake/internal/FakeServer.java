package io.dmutex.testkit.fake.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.dmutex.MutexInfo;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.concurrent.SerialExecutor;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The memory backend, with outages: while it is down, requests and releases are held back. */
public final class FakeServer implements AutoCloseable {
  private static final Map<String, FakeServer> OPEN = new ConcurrentHashMap<>();
  private static final long NO_EXPIRY = Waits.FOR_EVER;

  private final String name = UUID.randomUUID().toString();
  private final Backend locks = MutexClients.openBackend("memory://" + name);

  // Only tasks of this executor touch the fields below it.
  private final Executor serial = new SerialExecutor(ForkJoinPool.commonPool());
  private final Map<Key, FakeAttempt> attempts = new HashMap<>();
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

  /** Returns the ids of the holds that have the lock. */
  public List<String> holdersOf(String lock) {
    return supplyAsync(() -> locks.admin().holders(lock), serial).join().join().stream()
        .map(MutexInfo::holdId)
        .toList();
  }

  /** Tells those holders that the lock is lost, and waits until they have left it. */
  public void lose(String lock, List<String> holders) {
    List<FakeAttempt> open =
        supplyAsync(
                () ->
                    holders.stream()
                        .map(id -> attempts.get(new Key(lock, id)))
                        .filter(Objects::nonNull)
                        .toList(),
                serial)
            .join();
    open.forEach(attempt -> attempt.listener.lost("the test said so"));
    holders.forEach(id -> locks.admin().breakHold(lock, id).join()); // Ends their minimum holds.
    try {
      // The engine ends an attempt once it has told the holder.
      for (FakeAttempt attempt : open) {
        attempt.ended.await();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Begins an outage. */
  public void goDown() {
    Runnable fail =
        () -> {
          down = true;
          attempts.values().forEach(attempt -> attempt.listener.unreachable(outage()));
        };
    runAsync(fail, serial).join();
  }

  /** Ends the outage. */
  public void comeBack() {
    Runnable recover =
        () -> {
          down = false;
          for (FakeAttempt attempt : attempts.values()) {
            if (attempt.forwarded != null && attempt.request.waits()) {
              attempt.listener.confirmed(System.nanoTime() + NO_EXPIRY);
            }
          }
          afterOutage.forEach(Runnable::run);
          afterOutage.clear();
        };
    runAsync(recover, serial).join();
  }

  @Override
  public void close() {
    if (OPEN.remove(name) != null) {
      locks.close();
    }
  }

  /** The memory backend keeps the highest floor that any of its clients has had. */
  void raiseTokenFloor(long floor) {
    MutexClients.openBackend("memory://" + name + "?token-floor=" + floor).close();
  }

  Attempt request(LockRequest request, LockListener listener) {
    FakeAttempt attempt = new FakeAttempt(request, listener);
    serial.execute(() -> receive(attempt));
    return new Attempt() {
      @Override
      public CompletableFuture<Ending> end() {
        return endSoon(attempt, Attempt::end);
      }

      @Override
      public CompletableFuture<Ending> endKeepingMinHold() {
        return endSoon(attempt, Attempt::endKeepingMinHold);
      }
    };
  }

  <T> CompletableFuture<T> ask(Function<BackendAdmin, CompletableFuture<T>> question) {
    return supplyAsync(
            () ->
                down ? CompletableFuture.<T>failedFuture(outage()) : question.apply(locks.admin()),
            serial)
        .thenCompose(Function.identity());
  }

  private void receive(FakeAttempt attempt) {
    attempts.put(attempt.key, attempt);
    if (!down) {
      forward(attempt);
    } else if (attempt.request.waits()) {
      attempt.listener.unreachable(outage());
      afterOutage.add(() -> forward(attempt));
    } else {
      attempt.listener.refused(outage());
    }
  }

  private void forward(FakeAttempt attempt) {
    if (attempts.containsKey(attempt.key)) {
      attempt.forwarded = locks.request(attempt.request, attempt.listener);
    }
  }

  private CompletableFuture<Attempt.Ending> endSoon(FakeAttempt attempt, WayToEnd way) {
    return supplyAsync(() -> end(attempt, way), serial)
        .thenCompose(Function.identity())
        .whenComplete((ending, never) -> attempt.ended.countDown());
  }

  private CompletableFuture<Attempt.Ending> end(FakeAttempt attempt, WayToEnd way) {
    Attempt forwarded = attempt.forwarded;
    if (attempts.remove(attempt.key) != null && forwarded != null) {
      if (!down) {
        return way.end(forwarded);
      }
      afterOutage.add(() -> way.end(forwarded));
    }
    return completedFuture(Attempt.Ending.ENDED);
  }

  private static Exception outage() {
    return new ConnectException("the test took it down");
  }

  private interface WayToEnd {
    CompletableFuture<Attempt.Ending> end(Attempt attempt);
  }

  private record Key(String lock, String id) {}

  /** One attempt, from its request to its end. It is forwarded once the server is up. */
  private static final class FakeAttempt {
    final LockRequest request;
    final LockListener listener;
    final Key key;
    final CountDownLatch ended = new CountDownLatch(1);
    @Nullable Attempt forwarded;

    FakeAttempt(LockRequest request, LockListener listener) {
      this.request = request;
      this.listener = listener;
      this.key = new Key(request.name(), request.id());
    }
  }
}
