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

/** Held locks as {@code status} prints them. */
final class LockReport {
  private static final String UNKNOWN = "-";

  private LockReport() {}

  static String table(List<MutexInfo> locks, Instant now) {
    Table table = new Table();
    table.add("NAME", "HOST", "PID", "LABEL", "AGE", "TOKEN", "HOLD", "WAITERS");
    for (MutexInfo lock : locks) {
      String name = cell(lock.name());
      String waiters = Integer.toString(lock.waiters());
      if (lock.isForeign()) {
        table.add(name, "(foreign)", UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, waiters);
      } else {
        long age = ageSeconds(lock, now);
        table.add(
            name,
            cell(lock.host()),
            Long.toString(lock.pid()),
            cell(lock.label()),
            age == 0 ? "0s" : Durations.format(Duration.ofSeconds(age)),
            Long.toString(lock.token()),
            lock.holdId(),
            waiters);
      }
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
      array.add(object);
    }
    // JSON lets through some characters that a terminal obeys.
    return Output.escape(array.toString()) + "\n";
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
