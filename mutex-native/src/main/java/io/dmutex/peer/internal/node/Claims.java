package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Algorithm;
import io.dmutex.peer.internal.algorithm.Claim;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.spi.Attempt;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a member holds and wants, for itself and its guests. This outlives views: each new view's
 * algorithm is rebuilt from it.
 */
final class Claims {
  /** Past this many, an attempt is refused. */
  static final int LIMIT = 250_000;

  /** In place of the id of a claim that was refused. */
  static final long NONE = 0;

  private enum State {
    UNSENT,
    SENT,
    /** Sent, and the whole view has answered since: the algorithms send no "you are queued". */
    QUEUED,
    HELD
  }

  private static final class Entry {
    final Claim claim;
    final Attempt attempt;
    final boolean hurried;
    State state = State.UNSENT;
    long sentAt;
    long token;
    long sinceMicros;

    Entry(Claim claim, Attempt attempt, boolean hurried) {
      this.claim = claim;
      this.attempt = attempt;
      this.hurried = hurried;
    }

    Sighting sighting() {
      return state == State.HELD
          ? new Sighting(claim.name(), 0, token, attempt.id(), attempt.holder(), sinceMicros)
          : Sighting.ofWaiter(claim.name());
    }
  }

  private final Environment environment;
  private final Map<Long, Entry> entries = new LinkedHashMap<>();
  private final Map<String, Set<Entry>> byName = new HashMap<>();
  private final Set<Entry> unsent = new LinkedHashSet<>();
  private final Set<Entry> sent = new LinkedHashSet<>();
  private final List<Claim> endedBeforeOpening = new ArrayList<>();

  /** The algorithm of the view, once that has opened. */
  private @Nullable Algorithm running;

  private int hurriedAndSent;
  private long lastId;

  Claims(Environment environment) {
    this.environment = environment;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  boolean hasUnsent() {
    return !unsent.isEmpty();
  }

  boolean isFull() {
    return entries.size() >= LIMIT;
  }

  boolean needsConfirmationSoon() {
    return hurriedAndSent > 0;
  }

  /** Adds a claim that {@link #sendNew} will request, and returns its id. */
  long add(Attempt attempt, boolean hurried) {
    Entry entry = new Entry(new Claim(++lastId, attempt.name(), attempt.waits()), attempt, hurried);
    entries.put(lastId, entry);
    byName.computeIfAbsent(attempt.name(), unused -> new LinkedHashSet<>(2)).add(entry);
    unsent.add(entry);
    return lastId;
  }

  void sendNew() {
    while (running != null && !unsent.isEmpty()) {
      Entry entry = unsent.iterator().next();
      move(entry, State.SENT);
      entry.sentAt = environment.now();
      running.request(entry.claim);
    }
  }

  void end(long id) {
    Entry entry = entries.get(id);
    if (entry == null) {
      return;
    }
    boolean knownToAlgorithm = entry.state != State.UNSENT;
    remove(entry);
    if (knownToAlgorithm && running != null) {
      running.end(entry.claim);
    } else if (knownToAlgorithm) {
      endedBeforeOpening.add(entry.claim);
    }
  }

  void grant(long id, long token, long validUntil) {
    Entry entry = entries.get(id);
    if (entry != null) {
      move(entry, State.HELD);
      entry.token = token;
      entry.sinceMicros = environment.wallMicros();
      entry.attempt.granted(token, validUntil);
    }
  }

  void busy(long id) {
    Entry entry = entries.get(id);
    if (entry != null) {
      remove(entry);
      entry.attempt.busy();
    }
  }

  void confirmSentBy(long time, long validUntil) {
    while (!sent.isEmpty() && time - sent.iterator().next().sentAt >= 0) {
      Entry entry = sent.iterator().next();
      move(entry, State.QUEUED);
      entry.attempt.confirmed(validUntil);
    }
  }

  void renew(long validUntil) {
    for (Entry entry : entries.values()) {
      if (entry.state == State.HELD || entry.state == State.QUEUED) {
        entry.attempt.confirmed(validUntil);
      }
    }
  }

  void reportToWaiters(Trouble trouble) {
    for (Entry entry : entries.values()) {
      if (entry.state != State.HELD) {
        trouble.reportTo(entry.attempt);
      }
    }
  }

  /** Forgets the view's algorithm. Waiters will ask the next one, in the order they came. */
  void closeView() {
    running = null;
    endedBeforeOpening.clear();
    unsent.clear();
    for (Entry entry : entries.values()) {
      if (entry.state != State.HELD) {
        move(entry, State.UNSENT);
      }
    }
  }

  void handHoldsTo(Algorithm algorithm) {
    holds().forEach(entry -> algorithm.keep(entry.claim));
  }

  void openView(Algorithm algorithm) {
    running = algorithm;
    endedBeforeOpening.forEach(algorithm::end);
    endedBeforeOpening.clear();
  }

  void loseHolds(String reason) {
    holds().forEach(entry -> lose(entry, reason));
  }

  /** Answers an operator's question, as far as this member's claims go. */
  List<Sighting> answer(Query query) {
    if (query.kind() == Query.Kind.BREAK) {
      List<Entry> broken =
          coveredBy(query).stream()
              .filter(entry -> entry.state == State.HELD)
              .filter(hold -> hold.attempt.id().equals(query.holdId()))
              .toList();
      List<Sighting> sightings = broken.stream().map(Entry::sighting).toList();
      broken.forEach(entry -> lose(entry, "it was broken with breakHold"));
      return sightings;
    }
    TreeMap<String, Sighting> found = new TreeMap<>();
    for (Entry entry : coveredBy(query)) {
      boolean counts =
          entry.state == State.HELD || (entry.state != State.UNSENT && entry.claim.waits());
      if (counts) {
        found.merge(entry.claim.name(), entry.sighting(), Sighting::merge);
        if (found.size() > query.limit()) {
          found.pollLastEntry();
        }
      }
    }
    return List.copyOf(found.values());
  }

  private Collection<Entry> coveredBy(Query query) {
    return query.kind() == Query.Kind.LIST
        ? entries.values().stream().filter(e -> e.claim.name().startsWith(query.name())).toList()
        : byName.getOrDefault(query.name(), Set.of());
  }

  private List<Entry> holds() {
    return entries.values().stream().filter(entry -> entry.state == State.HELD).toList();
  }

  private void lose(Entry entry, String reason) {
    entry.attempt.lost(reason);
    end(entry.claim.id());
  }

  private void remove(Entry entry) {
    unlist(entry);
    entries.remove(entry.claim.id());
    byName.computeIfPresent(
        entry.claim.name(), (unused, same) -> same.remove(entry) && same.isEmpty() ? null : same);
  }

  private void move(Entry entry, State state) {
    unlist(entry);
    entry.state = state;
    if (state == State.UNSENT) {
      unsent.add(entry);
    } else if (state == State.SENT) {
      sent.add(entry);
      hurriedAndSent += entry.hurried ? 1 : 0;
    }
  }

  private void unlist(Entry entry) {
    if (entry.state == State.UNSENT) {
      unsent.remove(entry);
    } else if (entry.state == State.SENT) {
      sent.remove(entry);
      hurriedAndSent -= entry.hurried ? 1 : 0;
    }
  }
}
