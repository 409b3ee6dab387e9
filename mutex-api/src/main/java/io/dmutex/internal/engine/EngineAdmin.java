package io.dmutex.internal.engine;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.text.Durations;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Checks the arguments of admin calls, and bounds their time. */
record EngineAdmin(Engine engine) implements MutexAdmin {
  /** Enough for a live holder to run its listeners and release; a dead one takes a lease. */
  private static final long MAX_WAIT_FOR_RELEASE = Duration.ofSeconds(2).toNanos();

  private static final int MAX_WAITERS = 1_000;
  private static final long RELEASE_POLL = Duration.ofMillis(10).toNanos();

  @Override
  public Optional<MutexInfo> inspect(String name) {
    Names.checkName(name);
    return ask("inspect lock " + Names.quote(name), () -> engine.backend.admin().inspect(name));
  }

  @Override
  public List<MutexInfo> holders(String name) {
    Names.checkName(name);
    return ask(
            "list the holders of lock " + Names.quote(name),
            () -> engine.backend.admin().holders(name))
        .stream()
        .sorted(Comparator.comparingLong(MutexInfo::token))
        .toList();
  }

  @Override
  public List<MutexWaiter> waiters(String name, int limit) {
    Names.checkName(name);
    checkLimit(limit);
    return ask(
        "list the waiters of lock " + Names.quote(name),
        () -> engine.backend.admin().waiters(name, Math.min(limit, MAX_WAITERS)));
  }

  @Override
  public List<MutexInfo> list(String prefix, int limit) {
    Names.checkPrefix(prefix);
    checkLimit(limit);
    AtomicBoolean progressed = new AtomicBoolean();
    return ask(
            "list locks",
            () -> engine.backend.admin().list(prefix, limit, () -> progressed.set(true)),
            progressed)
        .stream()
        .sorted(Comparator.comparing(MutexInfo::name, Names.UTF8_ORDER))
        .limit(limit)
        .toList();
  }

  @Override
  public boolean breakHold(String name, String holdId) {
    Names.checkName(name);
    String id = Objects.requireNonNull(holdId, "holdId").strip().toLowerCase(Locale.ROOT);
    long deadline = engine.now() + Math.min(engine.timeoutNanos, MAX_WAIT_FOR_RELEASE);
    boolean revoked =
        ask("break lock " + Names.quote(name), () -> engine.backend.admin().breakHold(name, id));
    while (revoked && isStillShown(name, id, deadline)) {
      Waits.awaitUninterruptibly(new CompletableFuture<>(), RELEASE_POLL);
    }
    return revoked;
  }

  List<Finding> check() {
    List<Finding> findings =
        new ArrayList<>(ask("check the backend", () -> engine.backend.admin().check()));
    // A client that is shutting down takes no new lock.
    if (findings.stream().noneMatch(finding -> finding.verdict() == Finding.Verdict.FAILURE)
        && !engine.drain.hasBegun()) {
      findings.add(TrialLock.run(engine));
    }
    return findings;
  }

  @Override
  public String toString() {
    return "MutexAdmin for " + engine.backend.describe();
  }

  private static void checkLimit(int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("limit must be at least 1, not " + limit);
    }
  }

  /** False too if the backend does not say in time: the hold is revoked all the same. */
  private boolean isStillShown(String name, String holdId, long deadline) {
    long left = deadline - engine.now();
    if (left <= 0) {
      return false;
    }
    CompletableFuture<List<MutexInfo>> holders = engine.backend.admin().holders(name);
    Waits.awaitUninterruptibly(holders, left);
    holders.cancel(false);
    return !holders.isCompletedExceptionally()
        && holders.join().stream().anyMatch(info -> info.holdId().equals(holdId));
  }

  private <T> T ask(String action, Supplier<CompletableFuture<T>> question) {
    return ask(action, question, new AtomicBoolean());
  }

  /** Waits for another time-out whenever the backend has made progress in the last. */
  private <T> T ask(
      String action, Supplier<CompletableFuture<T>> question, AtomicBoolean progressed) {
    engine.requireOpen();
    try {
      CompletableFuture<T> answer = question.get();
      boolean answered;
      do {
        answered = Waits.awaitUninterruptibly(answer, engine.timeoutNanos);
      } while (!answered && progressed.getAndSet(false));
      if (answered || !answer.cancel(false)) {
        return answer.join();
      }
    } catch (RuntimeException e) {
      throw engine.unavailable(
          action, "it failed", e instanceof CompletionException ? e.getCause() : e);
    }
    String timeout = Durations.format(engine.backend.timing().timeout());
    throw engine.unavailable(action, "no answer within " + timeout, null);
  }
}
