package io.dmutex.internal.engine;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A backend that says only what the test tells it to. */
final class ScriptedBackend implements Backend {
  static final Duration LONG = Duration.ofHours(1);

  /** An attempt, and how often the engine has ended it. */
  record Request(Attempt attempt, AtomicInteger ends, CompletableFuture<Boolean> ended) {
    void grant() {
      attempt.granted(7, in(LONG));
    }
  }

  final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
  final CompletableFuture<Optional<MutexInfo>> inspection = new CompletableFuture<>();
  volatile Consumer<Request> onRequest = request -> {};
  volatile Supplier<CompletableFuture<Ticket.Ending>> onEnd =
      () -> CompletableFuture.completedFuture(Ticket.Ending.ENDED);

  private final Timing timing;

  ScriptedBackend(Timing timing) {
    this.timing = timing;
  }

  static long in(Duration time) {
    return System.nanoTime() + time.toNanos();
  }

  Request next() throws InterruptedException {
    return requests.take();
  }

  @Override
  public Timing timing() {
    return timing;
  }

  @Override
  public String describe() {
    return "the script";
  }

  @Override
  public Ticket request(Attempt attempt) {
    Request request = new Request(attempt, new AtomicInteger(), new CompletableFuture<>());
    onRequest.accept(request);
    requests.add(request);
    return () -> {
      request.ends().incrementAndGet();
      request.ended().complete(true);
      return onEnd.get();
    };
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return inspection;
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    throw new IllegalStateException("the driver is broken");
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return new CompletableFuture<>();
  }

  @Override
  public void close() {}
}
