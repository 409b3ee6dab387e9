package io.dmutex.peer.internal.algorithm;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * Ricart and Agrawala (1981): ask everyone, and enter when all have replied. A member holds back
 * its reply while it is inside, or has an earlier request of its own.
 *
 * <p>Each claim has its own timestamp, so the waiters of all members form one queue.
 *
 * <pre>
 * For one name, a member is   And answers a request
 * released (no Section)       at once
 * wanting                     at once if the request is earlier than its own, and otherwise later
 * inside                      later
 * </pre>
 *
 * <p>Invariant: of two claims on a name, the later gets no reply from the member of the earlier
 * until that has ended.
 *
 * <p>Every claim here is exclusive. {@link RicartAgrawalaSharing} adds the other forms.
 */
public final class RicartAgrawala implements Algorithm {
  /** To everyone: may this claim enter? */
  public record Request(String name, long claim, long time, boolean waits) implements Message {}

  /** Yes. It carries the highest fencing token, so that the next holder's is higher. */
  public record Reply(long claim, long highestToken) implements Message {}

  /** Instead of a deferred reply, to a claim that does not wait. */
  public record Busy(long claim) implements Message {}

  /** Forget a deferred request, which would otherwise take up memory until the next release. */
  public record Withdraw(String name, long time) implements Message {}

  /** A Lamport time, and the member's number to break ties. */
  record Stamp(long time, int member) {}

  static final Comparator<Stamp> EARLIER =
      Comparator.comparingLong(Stamp::time).thenComparingInt(Stamp::member);

  private static final class OwnRequest {
    final Claim claim;
    final Stamp stamp;
    final Section section;
    final BitSet awaited = new BitSet();

    OwnRequest(Claim claim, Stamp stamp, Section section) {
      this.claim = claim;
      this.stamp = stamp;
      this.section = section;
    }
  }

  /** A name that this member holds or wants. */
  private static final class Section {
    final Set<OwnRequest> own = new LinkedHashSet<>(2);
    final NavigableMap<Stamp, Long> deferred = new TreeMap<>(EARLIER);
    boolean inside;

    OwnRequest first() {
      return own.iterator().next();
    }

    boolean goesBefore(Stamp theirs) {
      return inside || (!own.isEmpty() && EARLIER.compare(first().stamp, theirs) < 0);
    }
  }

  private final Group group;
  private final BiConsumer<Claim, Stamp> enter;
  private final Map<String, Section> sections = new HashMap<>();
  private final Map<Long, OwnRequest> claims = new HashMap<>();
  private long clock;

  /** Calls {@code enter} for each claim that has all its replies. */
  RicartAgrawala(Group group, BiConsumer<Claim, Stamp> enter) {
    this.group = group;
    this.enter = enter;
  }

  @Override
  public void keep(Claim claim) {
    add(claim).section.inside = true;
  }

  @Override
  public void request(Claim claim) {
    if (!claim.waits() && sections.containsKey(claim.name())) {
      group.busy(claim.id());
      return;
    }
    OwnRequest own = add(claim);
    Request request = new Request(claim.name(), claim.id(), own.stamp.time(), claim.waits());
    own.awaited.set(0, group.size());
    own.awaited.clear(group.self());
    sendToAwaited(own, request);
    enterIfAllowed(own.section);
  }

  @Override
  public void end(Claim claim) {
    OwnRequest own = claims.remove(claim.id());
    if (own == null) {
      return;
    }
    if (claim.waits()) {
      sendToAwaited(own, new Withdraw(claim.name(), own.stamp.time()));
    }
    Section section = own.section;
    if (section.first() == own) {
      section.inside = false;
    }
    section.own.remove(own);
    // There is no release message: the deferred replies are the release.
    while (!section.deferred.isEmpty() && !section.goesBefore(section.deferred.firstKey())) {
      Map.Entry<Stamp, Long> request = section.deferred.pollFirstEntry();
      reply(request.getKey().member(), request.getValue());
    }
    if (section.own.isEmpty()) {
      sections.remove(claim.name());
    } else {
      enterIfAllowed(section);
    }
  }

  @Override
  public void receive(int from, Message message) {
    if (message instanceof Request request) {
      answer(from, request);
    } else if (message instanceof Reply reply) {
      group.fence().observe(reply.highestToken());
      OwnRequest own = claims.get(reply.claim());
      if (own != null) {
        own.awaited.clear(from);
        enterIfAllowed(own.section);
      }
    } else if (message instanceof Busy busy) {
      OwnRequest own = claims.get(busy.claim());
      if (own != null) {
        end(own.claim);
        group.busy(busy.claim());
      }
    } else if (message instanceof Withdraw withdraw) {
      Section section = sections.get(withdraw.name());
      if (section != null) {
        section.deferred.remove(new Stamp(withdraw.time(), from));
      }
    }
  }

  Stamp nextStamp() {
    return new Stamp(++clock, group.self());
  }

  private void answer(int from, Request request) {
    clock = Math.max(clock, request.time());
    Stamp theirs = new Stamp(request.time(), from);
    Section section = sections.get(request.name());
    if (section == null || !section.goesBefore(theirs)) {
      reply(from, request.claim());
    } else if (request.waits()) {
      section.deferred.put(theirs, request.claim());
    } else {
      group.send(from, new Busy(request.claim()));
    }
  }

  private void enterIfAllowed(Section section) {
    OwnRequest first = section.first();
    if (!section.inside && first.awaited.isEmpty()) {
      section.inside = true;
      enter.accept(first.claim, first.stamp);
    }
  }

  private OwnRequest add(Claim claim) {
    Section section = sections.computeIfAbsent(claim.name(), unused -> new Section());
    OwnRequest own = new OwnRequest(claim, nextStamp(), section);
    section.own.add(own);
    claims.put(claim.id(), own);
    return own;
  }

  private void reply(int to, long claim) {
    group.send(to, new Reply(claim, group.fence().highest()));
  }

  private void sendToAwaited(OwnRequest own, Message message) {
    for (int to = own.awaited.nextSetBit(0); to >= 0; to = own.awaited.nextSetBit(to + 1)) {
      group.send(to, message);
    }
  }
}
