package io.dmutex.comparison.faults.stage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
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
  public record Pinned(WorkerProcess worker, String lock, Form form, String hold, long token) {}

  private record Trap(List<WorkerProcess> aim, Form form, BlockingQueue<Pinned> caught) {}

  final History history;
  final Duration lease;
  final long seed;
  final @Nullable Defect defect;
  private final FencedStore store;
  private final List<WorkerProcess> workers = new ArrayList<>();
  private final Map<String, Trap> traps = new ConcurrentHashMap<>();
  private int seatsUsed;

  /** Starts nobody yet. */
  public Stage(History history, Duration lease, long seed, @Nullable Defect defect) {
    this.history = history;
    this.lease = lease;
    this.seed = seed;
    this.defect = defect;
    store = new FencedStore(history);
  }

  /** Starts a worker on a further seat. */
  public WorkerProcess add(Seat seat) throws InterruptedException {
    WorkerProcess worker = new WorkerProcess(this, ++seatsUsed, seat);
    workers.add(worker);
    worker.start();
    return worker;
  }

  /** Closes a worker's client and ends its JVM for good. */
  public void remove(WorkerProcess worker) throws InterruptedException {
    worker.shutDown();
    workers.remove(worker);
  }

  /** Returns the run's history. */
  public History history() {
    return history;
  }

  /** Returns the workers' lease. */
  public Duration lease() {
    return lease;
  }

  /** Returns so many of the workers' leases. */
  public Duration leases(double count) {
    return Duration.ofMillis(Math.round(lease.toMillis() * count));
  }

  /** Returns the workers, in the order of their seats. */
  public List<WorkerProcess> workers() {
    return List.copyOf(workers);
  }

  /**
   * Has some workers ask for a lock in a form, and catches the next of them just after its read.
   */
  public Optional<Pinned> pin(String lock, Form form, List<WorkerProcess> aim, Duration patience)
      throws InterruptedException {
    BlockingQueue<Pinned> caught = new LinkedBlockingQueue<>();
    traps.put(lock, new Trap(aim, form, caught));
    aim.forEach(worker -> worker.focus(lock, form));
    return Optional.ofNullable(caught.poll(patience.toNanos(), NANOSECONDS));
  }

  /** Records that the backend may forget minimum holds, until the workers have settled. */
  public void mayForget() {
    history.add(new Event.MayForget(history.now()));
  }

  /** Lets every worker ask for a lock in any form again. */
  public void endFocus(String lock) {
    workers.forEach(worker -> worker.focus(lock, null));
  }

  @Override
  public void close() {
    workers.forEach(WorkerProcess::dismiss);
  }

  void serve(WorkerProcess worker, Message.Read read) {
    OptionalLong value =
        read.form().isExclusive()
            ? store.read(read.lock(), read.token())
            : store.readShared(read.lock(), read.hold(), read.token());
    Trap trap = traps.get(read.lock());
    boolean caught =
        trap != null
            && value.isPresent()
            && read.mayStay()
            && trap.aim().contains(worker)
            && trap.form().equals(read.form())
            && traps.remove(read.lock(), trap);
    worker.tell(new Message.Answer(read.hold(), value.isPresent(), value.orElse(0), caught));
    if (trap != null && caught) {
      trap.caught().add(new Pinned(worker, read.lock(), read.form(), read.hold(), read.token()));
    }
  }

  void serve(WorkerProcess worker, Message.Write write) {
    boolean accepted = store.write(write.lock(), write.token(), write.value());
    worker.tell(new Message.Answer(write.hold(), accepted, write.value(), false));
  }
}
