package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One client's waiters on one name: those that have been sent to the backend, and those that are
 * held back. A waiter is held back only behind one that has been sent, and for one of two reasons:
 *
 * <ul>
 *   <li>It is being gathered with others, so that they queue side by side and pass the lock on
 *       without a round trip. That ends after a few milliseconds, or when the last that was sent
 *       has left the queue.
 *   <li>It could not be served in time anyway. Without this, many short waits stop all grants. The
 *       first in the server's queue is then always the one whose time is just running out, so each
 *       grant is withdrawn before it arrives.
 * </ul>
 */
final class Waiters {
  /**
   * What becomes of a new waiter.
   *
   * @param gatherFor if it begins a gathering, the nanoseconds after which a timer must end that
   */
  record Next(boolean send, long gatherFor) {
    static final Next SEND = new Next(true, 0);
    static final Next HOLD_BACK = new Next(false, 0);
  }

  /** How long a gathering lasts behind up to four waiters. */
  private static final long SHORT_GATHERING = MILLISECONDS.toNanos(10);

  /** A longer queue moves more slowly, and the groups grow only if a gathering spans two turns. */
  private static final long GATHERING_PER_WAITER_AHEAD = SHORT_GATHERING / 4;

  private static final long MAX_GATHERING = MILLISECONDS.toNanos(100);

  /** A waiter is sent if it has this much time for each one that this client has ahead of it. */
  private static final long TIME_PER_WAITER_AHEAD = MILLISECONDS.toNanos(4);

  /** With two, the next is always queued before the lock comes free. */
  static final int MIN_SENT = 2;

  /** One with less than this left, and less than half of its wait, lets later ones pass. */
  private static final long TOO_LITTLE_TIME = MILLISECONDS.toNanos(100);

  private final Set<Claim> sent = new LinkedHashSet<>(2);

  /** Like the next, it is made only when needed, since most names never have a queue. */
  private Set<Claim> heldBack = Set.of();

  /** They are sent only if this client has no other waiter, so that a free lock is never "busy". */
  private Set<Claim> overtaken = Set.of();

  /** While the claims that are held back are being gathered, the first that was. */
  private @Nullable Claim gatheringBegunBy;

  private long gatherFor;

  /** Adds a claim as the last. */
  Next add(Claim claim, int maxSent) {
    Acquisition call = claim.acquisition();
    boolean beginsGathering =
        heldBack.isEmpty()
            && !sent.isEmpty()
            && call.timeForGathering() >= SHORT_GATHERING
            && first(sent).acquisition().timeForGathering() > 0;
    if (!call.waits() || (heldBack.isEmpty() && !beginsGathering && hasRoomFor(claim, maxSent))) {
      sent.add(claim);
      return Next.SEND;
    }
    if (!hasUnsent()) {
      heldBack = new LinkedHashSet<>();
      overtaken = new LinkedHashSet<>(0);
    }
    heldBack.add(claim);
    if (beginsGathering) {
      long wanted = Math.max(SHORT_GATHERING, sent.size() * GATHERING_PER_WAITER_AHEAD);
      gatherFor = Math.min(wanted, Math.min(MAX_GATHERING, call.timeForGathering()));
      gatheringBegunBy = claim;
      return new Next(false, gatherFor);
    }
    if (call.timeForGathering() < gatherFor) {
      gatheringBegunBy = null; // It can neither wait for the others nor pass them.
    }
    return Next.HOLD_BACK;
  }

  /** Ends the gathering that this claim began, and tells whether it was still going on. */
  boolean endGathering(Claim first) {
    boolean going = first.equals(gatheringBegunBy);
    if (going) {
      gatheringBegunBy = null;
    }
    return going;
  }

  boolean remove(Claim claim) {
    return sent.remove(claim)
        || (hasUnsent() && (heldBack.remove(claim) || overtaken.remove(claim)));
  }

  /** Returns a claim that was held back and counts as sent from now on, or null. */
  @Nullable Claim nextToSend(int maxSent) {
    if (gatheringBegunBy != null && !sent.isEmpty()) {
      return null;
    }
    gatheringBegunBy = null;
    while (!heldBack.isEmpty() && isRunningOut(first(heldBack))) {
      move(heldBack, overtaken);
    }
    if (!heldBack.isEmpty()) {
      return hasRoomFor(first(heldBack), maxSent) ? move(heldBack, sent) : null;
    }
    return sent.isEmpty() && maxSent > 0 && !overtaken.isEmpty() ? move(overtaken, sent) : null;
  }

  boolean hasUnsent() {
    return !heldBack.isEmpty() || !overtaken.isEmpty();
  }

  boolean isEmpty() {
    return sent.isEmpty() && !hasUnsent();
  }

  Collection<Claim> sent() {
    return sent;
  }

  List<Claim> all() {
    return Stream.of(sent, overtaken, heldBack).flatMap(Set::stream).toList();
  }

  private boolean hasRoomFor(Claim claim, int maxSent) {
    // As many are served at a time as may hold at once.
    long turns = Math.min(maxSent, claim.acquisition().nanosLeft() / TIME_PER_WAITER_AHEAD);
    return sent.size() < Math.min(maxSent, Math.max(MIN_SENT, turns) * claim.acquisition().limit());
  }

  private static boolean isRunningOut(Claim claim) {
    Acquisition call = claim.acquisition();
    return call.nanosLeft() < Math.min(TOO_LITTLE_TIME, call.maxWait() / 2);
  }

  private static Claim first(Set<Claim> claims) {
    return claims.iterator().next();
  }

  private static Claim move(Set<Claim> from, Set<Claim> to) {
    Claim claim = first(from);
    from.remove(claim);
    to.add(claim);
    return claim;
  }
}
