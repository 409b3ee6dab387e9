package io.dmutex.internal.memory;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The held names and their queues. Not thread-safe. */
final class LockTable {
  /** A holder cannot die or be cut off without the table, so nothing here expires. */
  private static final long NEVER = Long.MAX_VALUE / 4;

  /** Shared by all tables, so that tokens rise when a table is dropped and made again. */
  private static final AtomicLong LAST_TOKEN = new AtomicLong();

  private final Map<String, Held> heldByName = new HashMap<>();

  void request(Attempt attempt) {
    Held held = heldByName.get(attempt.name());
    if (held == null) {
      grant(attempt, new LinkedHashSet<>());
    } else if (attempt.waits()) {
      held.waiters().add(attempt);
      attempt.confirmed(System.nanoTime() + NEVER);
    } else {
      attempt.busy();
    }
  }

  Ticket.Ending end(Attempt attempt) {
    Held held = heldByName.get(attempt.name());
    if (held != null && held.holder().equals(attempt)) {
      handOver(held);
    } else if (held != null) {
      held.waiters().remove(attempt);
    }
    return Ticket.Ending.ENDED;
  }

  Optional<MutexInfo> inspect(String name) {
    return Optional.ofNullable(heldByName.get(name)).map(Held::describe);
  }

  List<MutexInfo> list(String prefix, int limit) {
    return heldByName.values().stream()
        .filter(held -> held.holder().name().startsWith(prefix))
        .limit(limit)
        .map(Held::describe)
        .toList();
  }

  boolean breakHold(String name, String holdId) {
    Held held = heldByName.get(name);
    if (held == null || !held.holder().id().equals(holdId)) {
      return false;
    }
    held.holder().lost("it was broken through the admin interface");
    handOver(held);
    return true;
  }

  private void handOver(Held held) {
    if (held.waiters().isEmpty()) {
      heldByName.remove(held.holder().name());
    } else {
      Attempt next = held.waiters().iterator().next();
      held.waiters().remove(next);
      grant(next, held.waiters());
    }
  }

  private void grant(Attempt attempt, Set<Attempt> waiters) {
    Instant now = Instant.now();
    // From the clock, as elsewhere, so that a token kept in a database outlives this JVM.
    long micros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    long token = LAST_TOKEN.updateAndGet(last -> Math.max(last + 1, micros));
    heldByName.put(
        attempt.name(), new Held(attempt, token, now.truncatedTo(ChronoUnit.MILLIS), waiters));
    attempt.granted(token, System.nanoTime() + NEVER);
  }

  private record Held(Attempt holder, long token, Instant since, Set<Attempt> waiters) {
    MutexInfo describe() {
      return MutexInfo.of(
          holder.name(), holder.id(), holder.holder(), since, token, waiters.size());
    }
  }
}
