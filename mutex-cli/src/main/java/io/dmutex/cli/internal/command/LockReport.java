package io.dmutex.cli.internal.command;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.cli.internal.text.Output;
import io.dmutex.cli.internal.text.Table;
import io.dmutex.internal.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Holds and waiters as {@code status} prints them. Forms, minimum holds and threads add columns and
 * fields only where there are any.
 */
final class LockReport {
  private static final String UNKNOWN = "-";

  private LockReport() {}

  static String table(List<MutexInfo> holds, Instant now) {
    boolean wide =
        holds.stream().anyMatch(hold -> !isExclusive(hold) || hold.minHoldUntil().isPresent());
    boolean threads = holds.stream().anyMatch(hold -> !hold.thread().isEmpty());
    Table table = new Table();
    List<String> heading =
        List.of("NAME", "HOST", "PID", "LABEL", "AGE", "TOKEN", "HOLD", "WAITERS");
    // The thread comes last, since its name often has spaces.
    table.add(row(with(heading, wide, "FORM", "MIN-HOLD-LEFT"), threads, "THREAD"));
    for (MutexInfo hold : holds) {
      List<String> cells = with(cells(hold, now), wide, form(hold), minHoldLeft(hold, now));
      table.add(row(cells, threads, cell(hold.thread())));
    }
    return table.toString();
  }

  static String ofOneLock(
      String name, List<MutexInfo> holds, List<MutexWaiter> queue, Instant now) {
    String held = holds.isEmpty() ? Output.escape(cell(name)) + " is free\n" : table(holds, now);
    if (queue.isEmpty()) {
      return held;
    }
    Table table = new Table();
    table.add("WAITER", "HOST", "PID", "LABEL", "WAITED", "FORM", "THREAD");
    for (int i = 0; i < queue.size(); i++) {
      MutexWaiter waiter = queue.get(i);
      boolean foreign = waiter.isForeign();
      table.add(
          Integer.toString(i + 1),
          foreign ? "(foreign)" : cell(waiter.host()),
          foreign ? UNKNOWN : Long.toString(waiter.pid()),
          cell(waiter.label()),
          duration(ageSeconds(waiter.since(), now)),
          foreign ? UNKNOWN : form(waiter.isShared(), waiter.permits()),
          cell(waiter.thread()));
    }
    return held + "\n" + table;
  }

  /** The queue is the same for all holds of a lock, so only the first has it. */
  static String json(List<MutexInfo> locks, List<MutexWaiter> queue, Instant now) {
    JsonArray array = new JsonArray();
    for (MutexInfo lock : locks) {
      JsonObject object = new JsonObject();
      object.addProperty("name", lock.name());
      object.addProperty("foreign", lock.isForeign());
      if (!lock.isForeign()) {
        object.addProperty("host", lock.host());
        object.addProperty("pid", lock.pid());
        object.addProperty("label", lock.label());
        object.addProperty("since", lock.since().toString());
        object.addProperty("ageSeconds", ageSeconds(lock.since(), now));
        object.addProperty("token", lock.token());
        object.addProperty("holdId", lock.holdId());
      }
      object.addProperty("waiters", lock.waiters());
      if (!isExclusive(lock)) {
        object.addProperty("holders", lock.holders());
        object.addProperty("shared", lock.isShared());
      }
      lock.permits().ifPresent(permits -> object.addProperty("permits", permits));
      lock.minHoldUntil().ifPresent(end -> object.addProperty("minHoldUntil", end.toString()));
      if (!lock.thread().isEmpty()) {
        object.addProperty("thread", lock.thread());
      }
      if (array.isEmpty() && !queue.isEmpty()) {
        JsonArray waiters = new JsonArray();
        queue.forEach(waiter -> waiters.add(json(waiter, now)));
        object.add("queue", waiters);
      }
      array.add(object);
    }
    // JSON lets through some characters that a terminal obeys.
    return Output.escape(array.toString()) + "\n";
  }

  private static JsonObject json(MutexWaiter waiter, Instant now) {
    JsonObject object = new JsonObject();
    object.addProperty("foreign", waiter.isForeign());
    object.addProperty("since", waiter.since().toString());
    object.addProperty("ageSeconds", ageSeconds(waiter.since(), now));
    if (!waiter.isForeign()) {
      object.addProperty("host", waiter.host());
      object.addProperty("pid", waiter.pid());
      object.addProperty("label", waiter.label());
      object.addProperty("shared", waiter.isShared());
    }
    waiter.permits().ifPresent(permits -> object.addProperty("permits", permits));
    if (!waiter.thread().isEmpty()) {
      object.addProperty("thread", waiter.thread());
    }
    return object;
  }

  private static List<String> with(List<String> cells, boolean shown, String... more) {
    return shown ? Stream.concat(cells.stream(), Stream.of(more)).toList() : cells;
  }

  private static String[] row(List<String> cells, boolean shown, String last) {
    return with(cells, shown, last).toArray(String[]::new);
  }

  private static List<String> cells(MutexInfo hold, Instant now) {
    String name = cell(hold.name());
    String waiters = Integer.toString(hold.waiters());
    return hold.isForeign()
        ? List.of(name, "(foreign)", UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, waiters)
        : List.of(
            name,
            cell(hold.host()),
            Long.toString(hold.pid()),
            cell(hold.label()),
            duration(ageSeconds(hold.since(), now)),
            Long.toString(hold.token()),
            hold.holdId(),
            waiters);
  }

  private static boolean isExclusive(MutexInfo hold) {
    return !hold.isShared() && hold.permits().isEmpty();
  }

  private static String form(MutexInfo hold) {
    return hold.isForeign() ? UNKNOWN : form(hold.isShared(), hold.permits());
  }

  private static String form(boolean shared, OptionalInt permits) {
    if (permits.isPresent()) {
      return "permits=" + permits.getAsInt();
    }
    return shared ? "shared" : "exclusive";
  }

  private static String minHoldLeft(MutexInfo hold, Instant now) {
    return hold.minHoldUntil()
        .map(end -> duration(Duration.between(now, end).toSeconds()))
        .orElse(UNKNOWN);
  }

  private static String duration(long seconds) {
    return seconds <= 0 ? "0s" : Durations.format(Duration.ofSeconds(seconds));
  }

  /** Doubles backslashes, so that a name cannot pose as another's escaped form. */
  private static String cell(String text) {
    return text.isEmpty() ? UNKNOWN : text.replace("\\", "\\\\");
  }

  /** The backend's clock may be ahead of ours. */
  private static long ageSeconds(Instant since, Instant now) {
    return Math.max(0, Duration.between(since, now).toSeconds());
  }
}
