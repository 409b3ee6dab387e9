package io.dmutex.postgres.internal;

import java.util.HashMap;
import java.util.Map;

/**
 * For the names in recent use, a ticket below which the server has only dead rows. While a
 * long-running transaction keeps those from being removed, scans would otherwise visit them all.
 */
final class Horizons {
  private static final int MAX_NAMES = 1024;

  private Map<String, Long> recent = new HashMap<>();
  private Map<String, Long> older = new HashMap<>();

  /** Returns 0 if nothing is known. */
  long of(String name) {
    return recent.getOrDefault(name, older.getOrDefault(name, 0L));
  }

  void note(String name, long horizon) {
    recent.put(name, horizon);
    if (recent.size() == MAX_NAMES) {
      age();
    }
  }

  /** Forgets the names that have not been noted since the last call. */
  void age() {
    older = recent;
    recent = new HashMap<>();
  }
}
