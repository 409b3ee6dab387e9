package io.dmutex.peer.internal.algorithm;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds shared holds and permits, the <em>sharers</em>, to the {@link TokenRing}.
 *
 * <p>The token becomes a turnstile. A claim that has it keeps it until the sharers inside leave
 * room, so nobody passes a waiting writer. A sharer then enters, takes along those next in line at
 * its member, and passes the token on. So the token rests while shared holds last.
 *
 * <p>Every member counts the sharers. {@link Entered} goes round the ring ahead of the token.
 * {@link Left} goes straight to everyone, and may arrive first.
 *
 * <p>Invariant: the member that has the token has heard of every entry.
 */
public final class TokenRingSharing implements Algorithm {
  /** Goes once round the ring from its origin: count one more sharer with this limit. */
  public record Entered(String name, int limit, int origin) implements Message {}

  /** To everyone: count one fewer. */
  public record Left(String name, int limit) implements Message {}

  /**
   * To a new leader: a sharer entered in an earlier group, so announce it ahead of any token. From
   * that leader to everyone: count this reservation.
   */
  public record Keep(String name, int limit) implements Message {}

  /**
   * Goes once round the ring, for claims with a short wait. Like a {@link TokenRing.TryFetch}, it
   * gets back ahead of a token only if that is held.
   */
  public record Lap(int origin) implements Message {}

  private final Group group;
  private final TokenRing ring;
  private final Map<String, Tally> sharers = new HashMap<>();
  private final Set<Long> ownSharers = new HashSet<>();

  /** For each name whose token is here, the claim that waits with it for room. */
  private final Map<String, Claim> atTurnstile = new HashMap<>();

  private final List<Keep> unannounced = new ArrayList<>();

  // The waiting claims that no lap has followed yet, and those that one is following.
  private Set<Long> beforeLap = new HashSet<>();
  private @Nullable Set<Long> inLap;

  TokenRingSharing(Group group) {
    this.group = group;
    ring = new TokenRing(group, this::onToken);
  }

  @Override
  public void keep(Claim claim) {
    if (claim.isExclusive()) {
      ring.keep(claim);
    } else {
      ownSharers.add(claim.id());
      group.send(LEADER, new Keep(claim.name(), claim.limit()));
    }
  }

  // An exclusive hold may have this name's token, and would pass it on ahead of an Entered.
  @Override
  public void reserve(Claim claim) {
    ownSharers.add(claim.id());
    tally(claim.name()).add(claim.limit());
    group.sendToOthers(new Keep(claim.name(), claim.limit()));
  }

  @Override
  public void request(Claim claim) {
    announceKept();
    if (claim.waits() && group.size() > 1) {
      beforeLap.add(claim.id());
    }
    ring.request(claim);
  }

  @Override
  public void end(Claim claim) {
    announceKept();
    beforeLap.remove(claim.id());
    if (ownSharers.remove(claim.id())) {
      Left left = new Left(claim.name(), claim.limit());
      group.sendToOthers(left);
      onLeft(left);
    } else {
      atTurnstile.remove(claim.name(), claim);
      ring.end(claim);
    }
  }

  @Override
  public boolean mayBeAboutToEnter(Claim claim) {
    if (inLap == null && beforeLap.contains(claim.id())) {
      inLap = beforeLap;
      beforeLap = new HashSet<>();
      group.send(next(), new Lap(group.self()));
    }
    return inLap != null && (inLap.contains(claim.id()) || beforeLap.contains(claim.id()));
  }

  @Override
  public void receive(int from, Message message) {
    if (message instanceof Keep keep && group.self() == LEADER) {
      unannounced.add(keep);
    } else if (message instanceof Keep reservation) {
      tally(reservation.name()).add(reservation.limit());
    } else if (message instanceof Entered entered) {
      onEntered(entered);
    } else if (message instanceof Lap lap) {
      onLap(lap);
    } else if (message instanceof Left left) {
      onLeft(left);
    } else if (message instanceof TokenRing.Keep) {
      ring.receive(from, message);
    } else {
      announceKept();
      ring.receive(from, message);
    }
  }

  private void onToken(Claim claim) {
    if (hasRoomFor(claim)) {
      admit(claim);
      return;
    }
    atTurnstile.put(claim.name(), claim);
    if (!claim.waits()) {
      // A sharer's caller may have returned while its Left is still under way.
      group.afterFlush(() -> turnDown(claim));
    }
  }

  private void turnDown(Claim claim) {
    if (atTurnstile.remove(claim.name(), claim)) {
      ring.end(claim);
      group.busy(claim.id());
    }
  }

  private void admit(Claim first) {
    if (first.isExclusive()) {
      group.grant(first.id(), group.fence().next());
      return;
    }
    enter(first);
    Claim next;
    while ((next = ring.firstWaiter(first.name())) != null && hasRoomFor(next)) {
      enter(next);
      ring.end(next);
    }
    ring.end(first);
  }

  private void enter(Claim sharer) {
    ownSharers.add(sharer.id());
    onEntered(new Entered(sharer.name(), sharer.limit(), group.self()));
    group.grant(sharer.id(), group.fence().next());
  }

  private void onEntered(Entered entered) {
    tally(entered.name()).add(entered.limit());
    forgetIfIdle(entered.name());
    if (next() != entered.origin()) {
      group.send(next(), entered);
    }
  }

  private void onLap(Lap lap) {
    if (lap.origin() == group.self()) {
      inLap = null;
    } else {
      group.send(next(), lap);
    }
  }

  private void onLeft(Left left) {
    tally(left.name()).remove(left.limit());
    forgetIfIdle(left.name());
    Claim first = atTurnstile.get(left.name());
    if (first != null && hasRoomFor(first)) {
      atTurnstile.remove(left.name());
      admit(first);
    }
  }

  /** Until the group's first request or end, a member may send only to the leader. */
  private void announceKept() {
    unannounced.forEach(keep -> onEntered(new Entered(keep.name(), keep.limit(), LEADER)));
    unannounced.clear();
  }

  private boolean hasRoomFor(Claim claim) {
    Tally inside = sharers.get(claim.name());
    return inside == null || inside.admits(claim.limit());
  }

  private int next() {
    return (group.self() + 1) % group.size();
  }

  private Tally tally(String name) {
    return sharers.computeIfAbsent(name, unused -> new Tally());
  }

  private void forgetIfIdle(String name) {
    sharers.computeIfPresent(name, (unused, inside) -> inside.isEmpty() ? null : inside);
  }
}
