package io.dmutex.internal.engine;

import io.dmutex.MutexInfo;
import io.dmutex.internal.text.Durations;
import io.dmutex.internal.text.Names;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds out who has a lock that a call has failed to get, for the message of its time-out. That is
 * a courtesy, so it never fails, takes little time, and asks the backend only so often.
 */
final class Blockers {
  static final long MAX_WAIT = Duration.ofMillis(100).toNanos();

  /** In each period, calls beyond these limits share their name's last answer, or go without. */
  private static final long PERIOD = Duration.ofMillis(250).toNanos();

  static final int MAX_LOOKUPS_PER_NAME = 3;
  static final int MAX_LOOKUPS = 32;

  private static final CompletableFuture<String> UNKNOWN = CompletableFuture.completedFuture("");

  /**
   * How the hold ids of this process's open clients begin. Host and pid would not do: a container
   * that has restarted has those of its dead predecessor.
   */
  private static final Set<String> OWN_ID_PREFIXES = ConcurrentHashMap.newKeySet();

  private record Lookup(CompletableFuture<String> answer, int number) {}

  private final Engine engine;
  private final String idPrefix;
  private final Map<String, Lookup> lookups = new HashMap<>();
  private final Set<CompletableFuture<String>> unanswered = ConcurrentHashMap.newKeySet();
  private long periodStart;
  private int lookupsInPeriod;
  private boolean closed;

  Blockers(Engine engine, UUID firstId) {
    this.engine = engine;
    this.idPrefix = prefixOf(firstId.toString());
    OWN_ID_PREFIXES.add(idPrefix);
  }

  /** Returns a sentence to append to the outcome's message, or an empty string. */
  CompletableFuture<String> describe(Outcome outcome) {
    String name = outcome.awaitedName();
    if (name == null || !outcome.isBusy()) {
      return UNKNOWN;
    }
    Claim own = engine.table.findGrant(name, Claim::isValidGrant);
    MutexInfo known = own == null ? null : own.acquisition().describeHold(own);
    if (known != null) {
      return CompletableFuture.completedFuture(sentence(known));
    }
    // A backend that is slow to withdraw the call has delayed it enough.
    return outcome.cleanedUp().isDone() ? lookUp(name) : UNKNOWN;
  }

  /** Lets go those who wait for an answer, since the timer is about to stop. */
  void close() {
    synchronized (this) {
      closed = true;
    }
    unanswered.forEach(answer -> answer.complete(""));
    OWN_ID_PREFIXES.remove(idPrefix);
  }

  @SuppressWarnings("CollectionUndefinedEquality") // A future is equal only to itself.
  private CompletableFuture<String> lookUp(String name) {
    CompletableFuture<String> answer;
    synchronized (this) {
      if (lookupsInPeriod == 0 || engine.now() - periodStart >= PERIOD) {
        periodStart = engine.now();
        lookupsInPeriod = 0;
        lookups.values().removeIf(earlier -> earlier.answer().isDone());
      }
      Lookup last = lookups.getOrDefault(name, new Lookup(UNKNOWN, 0));
      if (closed
          || !last.answer().isDone()
          || last.number() >= MAX_LOOKUPS_PER_NAME
          || lookupsInPeriod >= MAX_LOOKUPS) {
        return last.answer();
      }
      answer = new CompletableFuture<>();
      unanswered.add(answer);
      lookups.put(name, new Lookup(answer, last.number() + 1));
      lookupsInPeriod++;
    }
    answer.thenRun(() -> unanswered.remove(answer));
    ask(name, answer);
    return answer;
  }

  private void ask(String name, CompletableFuture<String> answer) {
    try {
      CompletableFuture<Optional<MutexInfo>> holder = engine.backend.admin().inspect(name);
      engine
          .timer
          .atMost(MAX_WAIT, holder)
          .thenRun(
              () -> {
                holder.cancel(false);
                holder
                    .thenApply(found -> found.map(Blockers::sentence).orElse(""))
                    .exceptionally(failure -> "")
                    .thenAccept(answer::complete);
              });
    } catch (RuntimeException | OutOfMemoryError e) {
      answer.complete("");
    }
  }

  private static String sentence(MutexInfo info) {
    String start = ". " + Names.quote(info.name()) + " is held by ";
    if (info.isForeign()) {
      return start + "other software";
    }
    // The backend's clock may be ahead of ours.
    long millis = Math.max(0, Duration.between(info.since(), Instant.now()).toMillis());
    Duration age = Duration.ofMillis(millis < 1_000 ? millis : millis / 1_000 * 1_000);
    return start
        + (OWN_ID_PREFIXES.contains(prefixOf(info.holdId())) ? "this very process: " : "")
        + Names.describeProcess(info.host(), info.pid(), info.thread(), info.label())
        + ", for "
        + Durations.format(age)
        + (info.holders() > 1 ? ", and by " + (info.holders() - 1) + " more" : "");
  }

  /** A client counts its ids up in their second half, which is the last 17 characters. */
  private static String prefixOf(String id) {
    return id.substring(0, Math.max(0, id.length() - 17));
  }
}
