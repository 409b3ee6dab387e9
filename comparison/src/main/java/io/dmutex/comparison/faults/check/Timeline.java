package io.dmutex.comparison.faults.check;

import static java.util.stream.Collectors.groupingBy;

import io.dmutex.comparison.faults.history.Event;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A history, arranged for the rules. */
final class Timeline {
  final Event.Started started;
  final long lease;
  final Pauses pauses;

  /** Every hold, in the order of the grants. */
  final List<Tenure> tenures;

  private final List<Event> events;
  private final Map<String, Tenure> byId = new HashMap<>();
  private final Map<String, List<Tenure>> byLock;
  private final List<Event.KeyLost> keyLosses;
  private final List<Event.Deposed> depositions;

  Timeline(List<Event> events) {
    this.events = events;
    started = (Event.Started) events.get(0);
    lease = started.lease();
    pauses = new Pauses(all(Event.Paused.class), all(Event.Frozen.class));
    keyLosses = all(Event.KeyLost.class);
    depositions = all(Event.Deposed.class);
    events.forEach(this::attach);
    tenures = byId.values().stream().sorted(Comparator.comparingLong(Tenure::begin)).toList();
    byLock = tenures.stream().collect(groupingBy(Tenure::lock));
    for (Event.Killed killed : all(Event.Killed.class)) {
      tenures.stream()
          .filter(tenure -> tenure.worker().equals(killed.worker()))
          .forEach(tenure -> tenure.killed = killed.at());
    }
  }

  <T extends Event> List<T> all(Class<T> type) {
    return events.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Returns the holds of each lock, in the order of the grants. */
  Collection<List<Tenure>> locks() {
    return byLock.values();
  }

  Tenure tenure(String hold) {
    Tenure tenure = byId.get(hold);
    if (tenure == null) {
      throw new IllegalArgumentException("The history has no grant of the hold " + hold);
    }
    return tenure;
  }

  /** Returns the next hold on the same lock that anyone could use. */
  Optional<Tenure> successorOf(Tenure tenure) {
    return byLock.getOrDefault(tenure.lock(), List.of()).stream()
        .filter(next -> next.begin() > tenure.begin() && next.wasSeenValid())
        .findFirst();
  }

  /**
   * Tells whether the documented exception covers a hold at some time: it had been broken or its
   * Redis primary had lost keys or its place by then, and it ended within half a lease of that.
   */
  boolean isExempt(Tenure tenure, long time) {
    return Stream.concat(
            keyLosses.stream()
                .filter(loss -> strikes(loss, tenure) && loss.from() <= time)
                .map(Event::at),
            depositions.stream().map(Event::at).filter(at -> at <= time))
        .anyMatch(
            at ->
                tenure.end() - at
                    <= lease / 2 + pauses.ofMachineOr(tenure.worker(), at, tenure.end()));
  }

  private static boolean strikes(Event.KeyLost loss, Tenure tenure) {
    if (loss.hold() != null) {
      return loss.hold().equals(tenure.grant.hold());
    }
    return loss.lock().equals(tenure.lock())
        && tenure.asked() <= loss.at()
        && loss.from() <= Math.max(tenure.begin(), tenure.end());
  }

  private void attach(Event event) {
    if (event instanceof Event.Granted grant) {
      byId.put(grant.hold(), new Tenure(grant));
    } else if (event instanceof Event.Valid valid) {
      Tenure tenure = tenure(valid.hold());
      tenure.seenValid = Math.max(tenure.seenValid, valid.at());
      tenure.promised = Math.max(tenure.promised, valid.until());
    } else if (event instanceof Event.Told told) {
      tenure(told.hold()).told = told.at();
    } else if (event instanceof Event.Released released) {
      Tenure tenure = tenure(released.hold());
      tenure.released = released.at();
      tenure.invalidWhenReleased = !released.valid();
    }
  }
}
