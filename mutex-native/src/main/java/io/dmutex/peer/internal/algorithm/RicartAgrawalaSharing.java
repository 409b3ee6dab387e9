package io.dmutex.peer.internal.algorithm;

import io.dmutex.peer.internal.algorithm.RicartAgrawala.Busy;
import io.dmutex.peer.internal.algorithm.RicartAgrawala.Reply;
import io.dmutex.peer.internal.algorithm.RicartAgrawala.Request;
import io.dmutex.peer.internal.algorithm.RicartAgrawala.Stamp;
import io.dmutex.peer.internal.algorithm.RicartAgrawala.Withdraw;
import io.dmutex.spi.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Adds shared holds and permits, the <em>sharers</em>, to {@link RicartAgrawala}.
 *
 * <p>A sharer asks everyone as usual, and earlier exclusive claims defer it as usual. But it defers
 * nobody. Instead every member remembers it until it has {@link Left}, as in Lamport's algorithm of
 * 1978. A member sends its own requests before its replies to later ones, so a claim that has all
 * its replies knows of every earlier sharer. It enters when those leave room for it.
 *
 * <p>A permit also waits until the earlier permits have {@link Entered}, so that its token is
 * higher than theirs. Readers do not wait for each other.
 *
 * <p>Invariant: of the claims that are inside, the latest has counted all the others.
 */
public final class RicartAgrawalaSharing implements Algorithm {
  /** To everyone: a sharer's {@link Request}. */
  public record Share(Request request, int limit) implements Message {}

  /** To everyone: this permit has that token. */
  public record Entered(String name, long claim, long token) implements Message {}

  /** To everyone: this sharer neither holds nor waits any more. */
  public record Left(String name, long claim, long time, long highestToken) implements Message {}

  /** To everyone, before any reply: this sharer entered in an earlier group. */
  public record Keep(String name, long claim, int limit) implements Message {}

  /** A sharer of this member's, or an exclusive claim that has its replies and waits for room. */
  private static final class Own {
    final Claim claim;
    final Stamp stamp;
    final boolean shares;
    int awaited;

    Own(Claim claim, Stamp stamp, boolean shares) {
      this.claim = claim;
      this.stamp = stamp;
      this.shares = shares;
    }
  }

  /** A name that has sharers. */
  private static final class Section {
    final SharersAhead sharers = new SharersAhead();
    final NavigableMap<Stamp, Own> waiting = new TreeMap<>(RicartAgrawala.EARLIER);

    /**
     * Those of the waiting that have their replies, and must be told "busy" if there is no room.
     */
    final Set<Own> tries = new LinkedHashSet<>(2);
  }

  private final Group group;
  private final RicartAgrawala exclusive;
  private final Map<String, Section> sections = new HashMap<>();
  private final Map<Long, Own> claims = new HashMap<>();
  private final List<Keep> unannounced = new ArrayList<>();

  RicartAgrawalaSharing(Group group) {
    this.group = group;
    exclusive = new RicartAgrawala(group, this::onAllReplied);
  }

  @Override
  public void keep(Claim claim) {
    if (claim.isExclusive()) {
      exclusive.keep(claim);
    } else {
      reserve(claim);
    }
  }

  @Override
  public void reserve(Claim claim) {
    claims.put(claim.id(), new Own(claim, new Stamp(0, group.self()), /* shares= */ true));
    unannounced.add(new Keep(claim.name(), claim.id(), claim.limit()));
  }

  @Override
  public void request(Claim claim) {
    announceKept();
    if (claim.isExclusive()) {
      exclusive.request(claim);
      return;
    }
    Own own = new Own(claim, exclusive.nextStamp(), /* shares= */ true);
    own.awaited = group.size();
    addWaiter(own);
    Request request = new Request(claim.name(), claim.id(), own.stamp.time(), claim.waits());
    tellEveryone(new Share(request, claim.limit()));
  }

  @Override
  public void end(Claim claim) {
    announceKept();
    remove(claim);
    advance(claim.name());
  }

  @Override
  public boolean mayBeAboutToEnter(Claim claim) {
    Own first = firstWithAllReplies(claim.name());
    return first != null && sharers(claim.name()).leaveRoomFor(first.claim.limit());
  }

  @Override
  public void receive(int from, Message message) {
    announceKept();
    note(from, message);
    if (message instanceof Entered entered) {
      advance(entered.name());
    } else if (message instanceof Left left) {
      advance(left.name());
    } else if (message instanceof Reply reply) {
      Own own = claims.get(reply.claim());
      if (own != null && own.shares && --own.awaited == 0) {
        awaitRoom(own);
      }
    } else if (message instanceof Busy busy) {
      Own own = claims.get(busy.claim());
      if (own != null) {
        end(own.claim);
        group.busy(busy.claim());
      }
    }
  }

  /** Keeps the record of sharers, and shows the exclusive algorithm what concerns it. */
  private void note(int from, Message message) {
    if (message instanceof Share share) {
      Request request = share.request();
      Stamp stamp = new Stamp(request.time(), from);
      sharers(request.name()).addRequest(new ClaimId(from, request.claim()), stamp, share.limit());
      exclusive.receive(from, request);
    } else if (message instanceof Entered entered) {
      group.fence().observe(entered.token());
      sharers(entered.name()).noteEntry(new ClaimId(from, entered.claim()));
    } else if (message instanceof Left left) {
      group.fence().observe(left.highestToken());
      sharers(left.name()).remove(new ClaimId(from, left.claim()));
      exclusive.receive(from, new Withdraw(left.name(), left.time()));
    } else if (message instanceof Keep keep) {
      sharers(keep.name()).addKept(new ClaimId(from, keep.claim()), keep.limit());
    } else {
      exclusive.receive(from, message);
    }
  }

  private void onAllReplied(Claim claim, Stamp stamp) {
    if (sections.containsKey(claim.name())) {
      Own own = new Own(claim, stamp, /* shares= */ false);
      addWaiter(own);
      awaitRoom(own);
    } else {
      group.grant(claim.id(), group.fence().next());
    }
  }

  private void awaitRoom(Own own) {
    if (!own.claim.waits()) {
      section(own.claim.name()).tries.add(own);
    }
    advance(own.claim.name());
  }

  /** Lets waiters enter in order, and turns down the tries that find no room. */
  private void advance(String name) {
    for (Own first; (first = firstWithAllReplies(name)) != null; ) {
      Section section = section(name);
      int limit = first.claim.limit();
      section.sharers.countUpTo(first.stamp);
      if (section.sharers.leaveRoomFor(limit)) {
        if (Limits.isPermit(limit) && !section.sharers.haveAllPermitsEntered()) {
          return;
        }
        enter(first);
      } else if (section.tries.isEmpty()) {
        return;
      } else {
        Claim turnedDown = section.tries.iterator().next().claim;
        remove(turnedDown);
        group.busy(turnedDown.id());
      }
    }
    sections.computeIfPresent(
        name, (unused, left) -> left.sharers.isEmpty() && left.waiting.isEmpty() ? null : left);
  }

  private @Nullable Own firstWithAllReplies(String name) {
    Section section = sections.get(name);
    Map.Entry<Stamp, Own> first = section == null ? null : section.waiting.firstEntry();
    return first != null && first.getValue().awaited == 0 ? first.getValue() : null;
  }

  private void enter(Own own) {
    removeWaiter(own);
    long token = group.fence().next();
    if (Limits.isPermit(own.claim.limit())) {
      tellEveryone(new Entered(own.claim.name(), own.claim.id(), token));
    }
    group.grant(own.claim.id(), token);
  }

  private void remove(Claim claim) {
    Own own = claims.remove(claim.id());
    if (own != null) {
      removeWaiter(own);
    }
    if (own != null && own.shares) {
      tellEveryone(new Left(claim.name(), claim.id(), own.stamp.time(), group.fence().highest()));
    } else {
      exclusive.end(claim);
    }
  }

  private void addWaiter(Own own) {
    claims.put(own.claim.id(), own);
    section(own.claim.name()).waiting.put(own.stamp, own);
  }

  private void removeWaiter(Own own) {
    Section section = section(own.claim.name());
    section.waiting.remove(own.stamp);
    section.tries.remove(own);
  }

  /** Until the group's first request or end, a member may send only to the leader. */
  private void announceKept() {
    unannounced.forEach(this::tellEveryone);
    unannounced.clear();
  }

  /** This member notes it at once, so that its own next claim finds it. */
  private void tellEveryone(Message message) {
    group.sendToOthers(message);
    note(group.self(), message);
  }

  private SharersAhead sharers(String name) {
    return section(name).sharers;
  }

  private Section section(String name) {
    return sections.computeIfAbsent(name, unused -> new Section());
  }
}
