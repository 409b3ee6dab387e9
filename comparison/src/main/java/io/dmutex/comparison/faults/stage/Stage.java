package io.dmutex.comparison.faults.stage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.worker.Defect;
import io.dmutex.comparison.faults.worker.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The workers of one run and their store. */
public final class Stage implements AutoCloseable {
  /** A hold whose worker keeps it until it is let go or lost, so that a fault can aim at it. */
  public record Pinned(WorkerProcess worker, String lock, String hold) {}

  final History history;
  final Duration lease;
  final long seed;
  final @Nullable Defect defect;
  private final FencedStore store;
  private final List<WorkerProcess> workers = new ArrayList<>();
  private final Map<String, BlockingQueue<Pinned>> traps = new ConcurrentHashMap<>();

  /** Starts nobody yet. */
  public Stage(History history, Duration lease, long seed, @Nullable Defect defect) {
    this.history = history;
    this.lease = lease;
    this.seed = seed;
    this.defect = defect;
    store = new FencedStore(history);
  }

  /** Starts a worker on each seat. */
  public void fill(List<Seat> seats) throws InterruptedException {
    for (Seat seat : seats) {
      WorkerProcess worker = new WorkerProcess(this, workers.size() + 1, seat);
      workers.add(worker);
      worker.start();
    }
  }

  /** Returns the run's history. */
  public History history() {
    return history;
  }

  /** Returns the workers' lease. */
  public Duration lease() {
    return lease;
  }

  /** Returns the workers, in the order of their seats. */
  public List<WorkerProcess> workers() {
    return List.copyOf(workers);
  }

  /** Catches the next holder of a lock between its read and its write. */
  public Optional<Pinned> pin(String lock, Duration patience) throws InterruptedException {
    BlockingQueue<Pinned> caught = new LinkedBlockingQueue<>();
    traps.put(lock, caught);
    return Optional.ofNullable(caught.poll(patience.toNanos(), NANOSECONDS));
  }

  @Override
  public void close() {
    workers.forEach(WorkerProcess::dismiss);
  }

  void serve(WorkerProcess worker, Message.Read read) {
    OptionalLong value = store.read(read.lock(), read.token());
    BlockingQueue<Pinned> trap = value.isPresent() ? traps.remove(read.lock()) : null;
    worker.tell(new Message.Answer(read.hold(), value.isPresent(), value.orElse(0), trap != null));
    if (trap != null) {
      trap.add(new Pinned(worker, read.lock(), read.hold()));
    }
  }

  void serve(WorkerProcess worker, Message.Write write) {
    boolean accepted = store.write(write.lock(), write.token(), write.value());
    worker.tell(new Message.Answer(write.hold(), accepted, write.value(), false));
  }
}
