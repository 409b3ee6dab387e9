package io.dmutex.cli.internal.command;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.dmutex.MutexInfo;
import io.dmutex.cli.internal.text.Output;
import io.dmutex.cli.internal.text.Table;
import io.dmutex.internal.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds as {@code status} prints them. Forms and minimum holds add columns and fields only where
 * there are any.
 */
final class LockReport {
  private static final String UNKNOWN = "-";

  private LockReport() {}

  static String table(List<MutexInfo> holds, Instant now) {
    boolean wide =
        holds.stream().anyMatch(hold -> !isExclusive(hold) || hold.minHoldUntil().isPresent());
    Table table = new Table();
    List<String> heading =
        List.of("NAME", "HOST", "PID", "LABEL", "AGE", "TOKEN", "HOLD", "WAITERS");
    table.add(row(heading, wide, "FORM", "MIN-HOLD-LEFT"));
    for (MutexInfo hold : holds) {
      table.add(row(cells(hold, now), wide, form(hold), minHoldLeft(hold, now)));
    }
    return table.toString();
  }

  static String json(List<MutexInfo> locks, Instant now) {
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
        object.addProperty("ageSeconds", ageSeconds(lock, now));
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
      array.add(object);
    }
    // JSON lets through some characters that a terminal obeys.
    return Output.escape(array.toString()) + "\n";
  }

  private static String[] row(List<String> cells, boolean wide, String... more) {
    return Stream.concat(cells.stream(), wide ? Stream.of(more) : Stream.empty())
        .toArray(String[]::new);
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
            duration(ageSeconds(hold, now)),
            Long.toString(hold.token()),
            hold.holdId(),
            waiters);
  }

  private static boolean isExclusive(MutexInfo hold) {
    return !hold.isShared() && hold.permits().isEmpty();
  }

  private static String form(MutexInfo hold) {
    if (hold.permits().isPresent()) {
      return "permits=" + hold.permits().getAsInt();
    }
    return hold.isForeign() ? UNKNOWN : hold.isShared() ? "shared" : "exclusive";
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
  private static long ageSeconds(MutexInfo lock, Instant now) {
    return Math.max(0, Duration.between(lock.since(), now).toSeconds());
  }
}
