package io.dmutex.internal.engine;

import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A client's {@link Candidate}s that have not yet stopped. */
final class Candidates {
  private final Engine engine;
  private final Set<Candidate> open = ConcurrentHashMap.newKeySet();
  private volatile boolean stopping;

  Candidates(Engine engine) {
    this.engine = engine;
  }

  Leadership start(LockSpec lock, LeaderWork work) {
    engine.requireOpen();
    Candidate candidate = new Candidate(engine, lock, work);
    open.add(candidate);
    // Asked after adding it, so that either this or stopAll() sees the other.
    if (stopping) {
      candidate.stop();
      throw new IllegalStateException("The lock client is closing, so nobody may lead on " + lock);
    }
    candidate.wake();
    return candidate;
  }

  void remove(Candidate candidate) {
    open.remove(candidate);
  }

  void wakeAll() {
    open.forEach(Candidate::wake);
  }

  /** Has each end its term and stand no more, and refuses new ones. */
  void stopAll() {
    stopping = true;
    open.forEach(Candidate::stop);
  }

  /** Does the same, and waits up to that long for the work of all. */
  void closeAll(long nanos) {
    stopAll();
    long deadline = engine.now() + nanos;
    List.copyOf(open).forEach(candidate -> candidate.awaitStop(deadline - engine.now()));
  }
}
