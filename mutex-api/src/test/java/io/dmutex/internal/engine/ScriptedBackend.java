package io.dmutex.internal.engine;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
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
final class ScriptedBackend implements Backend, BackendAdmin {
  static final Duration LONG = Duration.ofHours(1);

  /** A request, how often the engine has ended it, and whether that kept its minimum hold. */
  record Request(
      LockRequest asked,
      LockListener listener,
      AtomicInteger ends,
      CompletableFuture<Boolean> ended) {
    void grant() {
      listener.granted(7, in(LONG));
    }
  }

  final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
  final CompletableFuture<Optional<MutexInfo>> inspection = new CompletableFuture<>();
  final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  volatile Runnable onClose = () -> {};
  volatile Consumer<Request> onRequest = request -> {};
  volatile Supplier<CompletableFuture<Attempt.Ending>> onEnd =
      () -> CompletableFuture.completedFuture(Attempt.Ending.ENDED);

  final AtomicInteger inspections = new AtomicInteger();
  volatile Timing timing;
  volatile boolean passesLocally;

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
  public boolean passesLocally() {
    return passesLocally;
  }

  @Override
  public Attempt request(LockRequest asked, LockListener listener) {
    Request request = new Request(asked, listener, new AtomicInteger(), new CompletableFuture<>());
    onRequest.accept(request);
    requests.add(request);
    return new Attempt() {
      @Override
      public CompletableFuture<Ending> end() {
        return end(false);
      }

      @Override
      public CompletableFuture<Ending> endKeepingMinHold() {
        return end(true);
      }

      private CompletableFuture<Ending> end(boolean keepsMinHold) {
        request.ends().incrementAndGet();
        request.ended().complete(keepsMinHold);
        return onEnd.get();
      }
    };
  }

  @Override
  public BackendAdmin admin() {
    return this;
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    inspections.incrementAndGet();
    return inspection;
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return inspect(name).thenApply(holder -> holder.stream().toList());
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    throw new IllegalStateException("the driver is broken");
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return new CompletableFuture<>();
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return CompletableFuture.completedFuture(List.of());
  }

  @Override
  public void close() {
    closed.complete(true);
    onClose.run();
  }
}
