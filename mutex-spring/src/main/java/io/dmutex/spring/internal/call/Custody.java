package io.dmutex.spring.internal.call;

import io.dmutex.Hold;
import io.dmutex.internal.Names;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps holds until their calls have ended and, inside a caller's transaction, until that has too.
 * A later call in the transaction uses a kept hold again, since it could never get another.
 */
final class Custody {
  private final Map<String, Hold> kept = new HashMap<>();
  private final Set<String> inUse = new HashSet<>();
  private boolean inTransaction;

  private Custody(boolean inTransaction) {
    this.inTransaction = inTransaction;
  }

  static Custody forOneCall() {
    return new Custody(false);
  }

  static Custody forTransaction() {
    return new Custody(true);
  }

  static IllegalStateException wouldWaitForItself(String name) {
    return new IllegalStateException(
        "An enclosing call or transaction already has lock %s, so this call would wait for itself;"
                .formatted(Names.quote(name))
            + " @WithMutex is not reentrant");
  }

  /** Begins a call, and returns the names that it has yet to acquire. */
  synchronized List<String> enter(List<String> names) {
    for (String name : names) {
      Hold hold = kept.get(name);
      if (inUse.contains(name)) {
        throw wouldWaitForItself(name);
      } else if (hold != null) {
        hold.ensureValid();
      }
    }
    inUse.addAll(names);
    return names.stream().filter(name -> !kept.containsKey(name)).toList();
  }

  synchronized void keep(List<String> names, Hold hold) {
    names.forEach(name -> kept.put(name, hold));
  }

  synchronized boolean keeps(String name) {
    return kept.containsKey(name);
  }

  synchronized HoldView view(List<String> names) {
    Map<String, Hold> holds = new LinkedHashMap<>();
    names.forEach(name -> holds.put(name, kept.get(name)));
    return new HoldView(holds);
  }

  synchronized void ensureValid() {
    kept.values().forEach(Hold::ensureValid);
  }

  /** Ends a call, and returns the holds that are now due for release. */
  synchronized List<Hold> leave(List<String> names) {
    names.forEach(inUse::remove);
    return due();
  }

  /** Makes the holds wait for a transaction too, and tells whether they did not already. */
  synchronized boolean joinTransaction() {
    boolean joins = !inTransaction;
    inTransaction = true;
    return joins;
  }

  /** Ends the transaction, and returns the holds that are now due for release. */
  synchronized List<Hold> endTransaction() {
    inTransaction = false;
    return due();
  }

  private List<Hold> due() {
    if (inTransaction || !inUse.isEmpty()) {
      return List.of();
    }
    List<Hold> due = kept.values().stream().distinct().toList();
    kept.clear();
    return due;
  }
}
