package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Algorithm;
import io.dmutex.peer.internal.algorithm.Claim;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a member holds and wants, for itself and its guests. This outlives views: each new view's
 * algorithm is rebuilt from it.
 *
 * <pre>
 * State    Means                                      Next
 * UNSENT   no algorithm knows of it                   SENT, when a view is granting
 * SENT     the view's algorithm has it                QUEUED or HELD; UNSENT if the view ends
 * QUEUED   all have answered a later heartbeat        HELD; UNSENT if the view ends
 * HELD     granted; each new view is told to keep it
 * </pre>
 *
 * <p>A claim is removed, in any state, when it is ended, found busy or lost. Invariant: a new view
 * hears of every held claim before it opens, and a broken hold keeps its lock until its holder has
 * ended it or it has run out.
 */
final class MemberClaims {
  /** Past this many, an attempt is refused. */
  static final int MAX_CLAIMS = 100_000;

  private enum State {
    UNSENT,
    SENT,
    /** The algorithms send no "you are queued", so the answers to a heartbeat stand in for that. */
    QUEUED,
    HELD
  }

  private static final class Entry {
    final Claim claim;
    final LockRequest request;
    final LockListener listener;
    final boolean hurried;
    final boolean ofGuest;
    State state = State.UNSENT;
    long sentAt;

    /** When it came, by the wall clock; only for display. */
    long sinceMicros;

    @Nullable Grant grant;

    /** The hold was broken. It keeps the lock, unrenewed, until it ends or runs out. */
    boolean revoked;

    Entry(long id, LockRequest request, LockListener listener, boolean hurried, boolean ofGuest) {
      claim = new Claim(id, request.name(), request.waits(), request.limit());
      this.request = request;
      this.listener = listener;
      this.hurried = hurried;
      this.ofGuest = ofGuest;
    }

    boolean isWaiting() {
      return claim.waits() && (state == State.SENT || state == State.QUEUED);
    }

    LockStatus status() {
      return grant == null ? LockStatus.ofWaiter(claim.name()) : LockStatus.ofHolder(grant);
    }
  }

  private final Environment environment;
  private final Map<Long, Entry> entries = new LinkedHashMap<>();
  private final Map<String, Set<Entry>> byName = new HashMap<>();
  private final Set<Entry> unsent = new LinkedHashSet<>();
  private final Set<Entry> sent = new LinkedHashSet<>();
  private final List<Claim> endedBeforeOpening = new ArrayList<>();
  private final Deadlines revocations = new Deadlines();

  /** The algorithm of the view, once that has opened. */
  private @Nullable Algorithm running;

  private int hurriedAndSent;
  private long lastId;
  private long lastSinceMicros;

  MemberClaims(Environment environment) {
    this.environment = environment;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  boolean hasUnsent() {
    return !unsent.isEmpty();
  }

  boolean isFull() {
    return entries.size() >= MAX_CLAIMS;
  }

  boolean needsConfirmationSoon() {
    return hurriedAndSent > 0;
  }

  /** Adds a claim that {@link #sendNew} will request, and returns its id. */
  long add(LockRequest request, LockListener listener, boolean hurried, boolean ofGuest) {
    Entry entry = new Entry(++lastId, request, listener, hurried, ofGuest);
    // No two are equal, so that this member's waiters are listed in their order.
    lastSinceMicros = Math.max(lastSinceMicros + 1, environment.wallMicros());
    entry.sinceMicros = lastSinceMicros;
    entries.put(lastId, entry);
    byName.computeIfAbsent(request.name(), unused -> new LinkedHashSet<>(2)).add(entry);
    unsent.add(entry);
    return lastId;
  }

  /** Adds a claim that holds in place of another member's, in a view that has yet to open. */
  long adopt(Grant grant, LockListener listener, Algorithm algorithm) {
    long id = add(grant.request(), listener, /* hurried= */ false, /* ofGuest= */ false);
    Entry entry = Objects.requireNonNull(entries.get(id));
    move(entry, State.HELD);
    entry.grant = grant;
    algorithm.reserve(entry.claim);
    return id;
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

  /** Forgets a claim between two views, when no algorithm knows of it. */
  void drop(long id) {
    remove(Objects.requireNonNull(entries.get(id)));
  }

  Grant grantOf(long id) {
    return Objects.requireNonNull(Objects.requireNonNull(entries.get(id)).grant);
  }

  void grant(long id, long token, long validUntil) {
    Entry entry = entries.get(id);
    if (entry != null) {
      move(entry, State.HELD);
      entry.grant = new Grant(entry.request, token, environment.wallMicros());
      entry.listener.granted(token, validUntil);
    }
  }

  void busy(long id) {
    Entry entry = entries.get(id);
    if (entry != null) {
      remove(entry);
      entry.listener.busy();
    }
  }

  void confirmSentBy(long time, long validUntil) {
    for (Entry entry : sent.stream().takeWhile(each -> time - each.sentAt >= 0).toList()) {
      // A short wait ends as "busy" once it is confirmed, so it must not be about to enter.
      if (!entry.hurried || running == null || !running.mayBeAboutToEnter(entry.claim)) {
        move(entry, State.QUEUED);
        entry.listener.confirmed(validUntil);
      }
    }
  }

  void renew(long validUntil) {
    for (Entry entry : entries.values()) {
      if ((entry.state == State.HELD && !entry.revoked) || entry.state == State.QUEUED) {
        entry.listener.confirmed(validUntil);
      }
    }
  }

  void reportToWaiters(NotGrantingException cause) {
    for (Entry entry : entries.values()) {
      if (entry.state != State.HELD) {
        cause.reportTo(entry.listener);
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

  /** Frees the broken holds that have run out although their holders did not end them. */
  void tick() {
    revocations.takeDue(environment.now()).forEach(this::end);
  }

  /**
   * Breaks the hold that the query names, if it is here, and returns it.
   *
   * @param leaseEnd when it runs out, now that it is not renewed
   */
  List<LockStatus> revoke(Query query, long leaseEnd) {
    // A guest that has come back may have been granted one request in its old session and its new.
    List<Entry> named =
        coveredBy(query).stream()
            .filter(entry -> entry.state == State.HELD && entry.request.id().equals(query.holdId()))
            .toList();
    for (Entry entry : named) {
      if (!entry.revoked) {
        entry.revoked = true;
        // A guest renews its holds until the news reaches it, so only it knows when they run out.
        if (!entry.ofGuest) {
          revocations.set(entry.claim.id(), leaseEnd);
        }
        entry.listener.lost(LockListener.BROKEN);
      }
    }
    return named.stream().map(Entry::status).toList();
  }

  /** Answers an operator's question, as far as this member's claims go. */
  List<LockStatus> answer(Query query) {
    if (query.kind() == Query.Kind.WAITERS) {
      return coveredBy(query).stream()
          .filter(Entry::isWaiting)
          .limit(query.limit())
          .map(entry -> LockStatus.ofPlace(entry.request, entry.sinceMicros))
          .toList();
    }
    TreeMap<String, LockStatus> found = new TreeMap<>();
    for (Entry entry : coveredBy(query)) {
      if (entry.state == State.HELD || entry.isWaiting()) {
        LockStatus status = entry.status();
        found.merge(query.keyOf(status), status, LockStatus::merge);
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
    entry.listener.lost(reason);
    end(entry.claim.id());
  }

  private void remove(Entry entry) {
    unlist(entry);
    entries.remove(entry.claim.id());
    revocations.cancel(entry.claim.id());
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
