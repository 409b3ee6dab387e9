package io.dmutex.internal.engine;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.SerialExecutor;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a claim goes to the backend, so that no flood of calls can cost the client a hold.
 *
 * <ol>
 *   <li>A call past the client's limit is refused at once.
 *   <li>A waiter stays among its name's {@link Waiters} while enough of this client's are ahead of
 *       it, or while it is being gathered.
 *   <li>Only so many requests await their first answer. That bounds every queue in the backend, and
 *       with it the time for which a renewal can be stuck behind new work.
 * </ol>
 */
final class Admission {
  private static final int MAX_CLAIMS = 250_000;

  /** Twice what a claim needs, so that the application keeps half of a small heap. */
  private static final int HEAP_BYTES_PER_CLAIM = 4096;

  /** Each of these is renewed four times a lease, which two cores can do with time to spare. */
  private static final int MAX_AT_BACKEND = 100_000;

  private static final int MAX_SENT_PER_NAME = 1024;
  private static final int MAX_UNANSWERED = 2048;

  /** Whichever thread sends the backlog must soon be free to leave the rest to another. */
  private static final int SENDS_PER_TASK = 8;

  private final long maxClaims =
      Math.min(MAX_CLAIMS, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_CLAIM);
  private final Engine engine;

  /** Sends the claims that were held back: in order, and without recursion. */
  private final Executor serial;

  private final AtomicInteger atBackend = new AtomicInteger();
  private final AtomicInteger unanswered = new AtomicInteger();

  /** The claims that wait for an earlier request's answer. Guarded by itself. */
  private final Set<Claim> backlog = new LinkedHashSet<>();

  private volatile boolean hasBacklog;

  Admission(Engine engine) {
    this.engine = engine;
    this.serial = new SerialExecutor(task -> engine.timer.after(0, task));
  }

  /** Throws if the client has no room for a call on that lock. */
  void checkRoomFor(LockSpec lock, long open) {
    if (open + lock.names().size() > maxClaims) {
      String heap = maxClaims < MAX_CLAIMS ? ", with a heap of this size" : "";
      throw new MutexUnavailableException(
          "Could not acquire %s: one client may hold or wait for at most %d locks at a time%s"
              .formatted(lock, maxClaims, heap));
    }
  }

  /** Sends a claim, now or once earlier requests have been answered. */
  void send(Claim claim) {
    if (!hasBacklog && unanswered.get() < MAX_UNANSWERED) {
      claim.sendToBackend();
      return;
    }
    synchronized (backlog) {
      backlog.add(claim);
      hasBacklog = true;
    }
    serial.execute(this::sendBacklog);
  }

  /** Sends the waiters that a name's queue has made room for. */
  void sendWaiters(String name) {
    serial.execute(
        () -> {
          for (Claim next; (next = engine.table.nextToSend(name, maxSentPerName())) != null; ) {
            send(next);
          }
        });
  }

  /** Sees to it that the gathering which this claim has begun ends in time. */
  void limitGathering(Claim first, long nanos) {
    engine.timer.after(
        nanos,
        () -> {
          if (engine.table.endGathering(first)) {
            engine.backend.together(() -> sendWaiters(first.name()));
          }
        });
  }

  /** Returns how many of one name's waiters may be at the backend. Deep queues give way first. */
  int maxSentPerName() {
    int used = atBackend.get();
    return used < MAX_AT_BACKEND / 2
        ? MAX_SENT_PER_NAME
        : used < MAX_AT_BACKEND ? Waiters.MIN_SENT : 0;
  }

  /** Counts a request or a withdrawal that awaits its answer. */
  void awaitAnswer() {
    unanswered.incrementAndGet();
  }

  /** Undoes {@link #awaitAnswer}. */
  void answered() {
    unanswered.decrementAndGet();
    if (hasBacklog) {
      serial.execute(this::sendBacklog);
    }
  }

  /** Counts a claim that goes to the backend, and returns the refusal if that is one too many. */
  @Nullable Throwable enterBackend() {
    return atBackend.incrementAndGet() <= MAX_AT_BACKEND
        ? null
        : new MutexUnavailableException(
            "one client may have at most " + MAX_AT_BACKEND + " holds and places in queues there");
  }

  /** Forgets a claim that has ended. */
  void remove(Claim claim, boolean wasSent) {
    if (wasSent) {
      atBackend.decrementAndGet();
    } else if (hasBacklog) {
      synchronized (backlog) {
        backlog.remove(claim);
      }
    }
  }

  private void sendBacklog() {
    for (int sends = 0; unanswered.get() < MAX_UNANSWERED; sends++) {
      if (sends == SENDS_PER_TASK) {
        serial.execute(this::sendBacklog);
        return;
      }
      Claim next;
      synchronized (backlog) {
        hasBacklog = !backlog.isEmpty();
        if (!hasBacklog) {
          return;
        }
        next = backlog.iterator().next();
        backlog.remove(next);
      }
      next.sendToBackend();
    }
  }
}
