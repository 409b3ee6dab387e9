package io.dmutex.comparison.faults.check;

import static java.util.stream.Collectors.groupingBy;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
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

  Timeline(List<Event> events) {
    this.events = events;
    started = (Event.Started) events.get(0);
    lease = started.lease();
    pauses = new Pauses(all(Event.Paused.class), all(Event.Frozen.class));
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

  /** Returns the next hold that anyone could use, and for which there was no room beside this. */
  Optional<Tenure> successorOf(Tenure tenure) {
    return holdsAfter(tenure.lock(), tenure.begin())
        .filter(next -> displaces(next, tenure))
        .findFirst();
  }

  /** Returns the first hold on a lock, of those that anyone could use, that began after a time. */
  Optional<Tenure> firstHoldAfter(String lock, long time) {
    return holdsAfter(lock, time).findFirst();
  }

  /**
   * Returns when the holds on a lock that had begun by some time had all ended, with their
   * minimums.
   */
  long endOfHolds(String lock, long begunBy) {
    return holdsOf(lock)
        .filter(hold -> hold.begin() <= begunBy)
        .mapToLong(hold -> Math.max(hold.end(), hold.latestEndOfMinimum()))
        .max()
        .orElse(0);
  }

  /** Returns a time before which the backend cannot have made a grant, though it came later. */
  long earliestGrantOf(Tenure tenure) {
    return holdsOf(tenure.lock())
        .filter(earlier -> earlier.begin() < tenure.begin() && earlier.wasSeenValid())
        .filter(earlier -> earlier.form().excludes(tenure.form()))
        .mapToLong(Tenure::end)
        .reduce(tenure.asked(), Math::max);
  }

  /** Tells whether a fault that can take the backend's memory was in force within a stretch. */
  boolean mayHaveForgotten(long from, long to) {
    long settled = lastSettledBefore(from);
    return all(Event.MayForget.class).stream()
        .anyMatch(fault -> settled <= fault.at() && fault.at() <= to);
  }

  /** Returns when the workers had last settled, or -1 if they had not yet. */
  long lastSettledBefore(long time) {
    return all(Event.Settled.class).stream()
        .mapToLong(Event::at)
        .filter(at -> at < time)
        .max()
        .orElse(-1);
  }

  private boolean displaces(Tenure next, Tenure earlier) {
    Stream<Tenure> others =
        holdsOf(next.lock())
            .filter(other -> !other.equals(earlier) && !other.equals(next))
            .filter(other -> other.isValidAt(next.begin()));
    return !Form.fitTogether(
        Stream.concat(Stream.of(earlier, next), others).map(Tenure::form).toList());
  }

  private Stream<Tenure> holdsAfter(String lock, long time) {
    return holdsOf(lock).filter(next -> next.begin() > time && next.wasSeenValid());
  }

  private Stream<Tenure> holdsOf(String lock) {
    return byLock.getOrDefault(lock, List.of()).stream();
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
