package io.dmutex.internal.engine;

import io.dmutex.LeaderWork;
import io.dmutex.MutexLostException;
import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Waits;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One term of a {@link Candidate}: a hold, and the thread that works under it.
 *
 * <p>Invariant: the hold is released only after the work has returned. A hold that is lost is kept
 * from its successor for the work's sake too, but for no longer than a lease.
 */
final class Term implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Term.class);

  private final Engine engine;
  private final LockSpec lock;
  private final EngineHold hold;
  private final LeaderWork work;
  private final Runnable onOver;
  private final CompletableFuture<Void> workReturned = new CompletableFuture<>();

  /** Not a monitor, since an interrupt closes the thread's channel, which can block. */
  private final Lock guard = new ReentrantLock();

  /** Set only while the work runs. */
  private volatile @Nullable Thread worker;

  private volatile boolean interrupted;
  private volatile boolean over;

  /** Prepares a term, which a new thread must {@link #run}. */
  Term(Engine engine, LockSpec lock, EngineHold hold, LeaderWork work, Runnable onOver) {
    this.engine = engine;
    this.lock = lock;
    this.hold = hold;
    this.work = work;
    this.onOver = onOver;
  }

  boolean isUnderWay() {
    return !interrupted && hold.isValid();
  }

  /** Tells whether the work has returned and the lock has been released. */
  boolean isOver() {
    return over;
  }

  boolean wasInterrupted() {
    return interrupted;
  }

  boolean isOnCurrentThread() {
    return Thread.currentThread().equals(worker);
  }

  /** Interrupts the work, or keeps it from starting. */
  void interrupt() {
    guard.lock();
    try {
      interrupted = true;
      Thread running = worker;
      if (running != null) {
        running.interrupt();
      }
    } finally {
      guard.unlock();
    }
  }

  @Override
  public void run() {
    try {
      serve();
    } finally {
      over = true;
      onOver.run();
    }
  }

  private void serve() {
    try {
      hold.coverWork(this::interrupt, workReturned);
      if (hold.isValid() && setWorker(Thread.currentThread())) {
        runWork();
      }
    } finally {
      boolean worked = worker != null;
      setWorker(null);
      if (worked) {
        hold.closeQuietly();
      } else {
        Waits.awaitUninterruptibly(hold.discard(), Engine.CLEAN_UP_GRACE);
      }
      workReturned.complete(null);
    }
  }

  /** The hold belongs to the work's thread, so that locked code which it calls re-enters. */
  private void runWork() {
    Ownership owner = Ownership.of(engine.table, hold, lock.limit());
    try {
      work.run(new HoldView(lock, List.of(owner)));
    } catch (Throwable failure) {
      if (!isHowWorkStops(failure)) {
        Failures.warn(LOG, "The work of the leader of {} failed; its term ends", lock, failure);
      }
    } finally {
      owner.abandon();
    }
  }

  private boolean isHowWorkStops(Throwable failure) {
    return (interrupted || !hold.isValid())
        && (failure instanceof InterruptedException || failure instanceof MutexLostException);
  }

  /** Tells whether the term still goes on. If it does not, there is no worker. */
  private boolean setWorker(@Nullable Thread thread) {
    guard.lock();
    try {
      worker = interrupted ? null : thread;
      return !interrupted;
    } finally {
      guard.unlock();
    }
  }
}
