package io.dmutex.peer.internal.algorithm;

import static io.dmutex.spi.Limits.EXCLUSIVE;
import static io.dmutex.spi.Limits.SHARED;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The textbook's world: members that never fail, and a test that delivers each message. */
final class Table {
  record Sent(int from, int to, Message message) {}

  private record Marker(Runnable reached) implements Message {}

  final List<Sent> sent = new ArrayList<>();

  /** The claims that have entered, in order, whether they have left or not. */
  final List<Long> entered = new ArrayList<>();

  final List<Long> turnedDown = new ArrayList<>();

  private final int size;
  private final List<Algorithm> members = new ArrayList<>();
  private final List<Queue<Message>> links = new ArrayList<>();
  private final Map<Long, Claim> open = new HashMap<>();
  private final Map<Long, Integer> owners = new HashMap<>();
  private final Map<Long, Claim> inside = new HashMap<>();
  private final Map<Claim, Long> tokens = new HashMap<>();

  Table(Scheme scheme, int size) {
    this.size = size;
    for (int member = 0; member < size; member++) {
      members.add(scheme.start(new MemberId(member)));
      for (int to = 0; to < size; to++) {
        links.add(new ArrayDeque<>());
      }
    }
  }

  void request(int member, long claim) {
    request(member, new Claim(claim, "lock", true, EXCLUSIVE));
  }

  void tryOnce(int member, long claim) {
    request(member, new Claim(claim, "lock", false, EXCLUSIVE));
  }

  void request(int member, Claim claim) {
    open(member, claim).request(claim);
  }

  void keep(int member, Claim claim) {
    inside.put(claim.id(), claim);
    open(member, claim).keep(claim);
  }

  void reserve(Claim claim) {
    inside.put(claim.id(), claim);
    open(Group.LEADER, claim).reserve(claim);
  }

  void end(long id) {
    Claim claim = open.remove(id);
    inside.remove(id);
    members.get(owners.get(id)).end(claim);
  }

  boolean isOpen(long claim) {
    return open.containsKey(claim);
  }

  boolean isInside(long claim) {
    return inside.containsKey(claim);
  }

  boolean hasMessage(int from, int to) {
    return !link(from, to).isEmpty();
  }

  Message deliver(int from, int to) {
    Message message = link(from, to).remove();
    if (message instanceof Marker marker) {
      marker.reached().run();
    } else {
      members.get(to).receive(from, message);
    }
    return message;
  }

  /** Delivers what is under way on one link. */
  void deliverAll(int from, int to) {
    while (hasMessage(from, to)) {
      deliver(from, to);
    }
  }

  /** Delivers until nothing is under way. */
  void deliverAll() {
    for (int link = 0, steps = 0; link < links.size(); link++) {
      if (!links.get(link).isEmpty()) {
        deliver(link / size, link % size);
        link = -1;
        if (++steps > 10_000) {
          throw new AssertionError("The members never fall quiet");
        }
      }
    }
  }

  /** Two grants of permits that are under way together may arrive in either order. */
  private static boolean mayFollow(Claim earlier, long itsToken, Claim later, long token) {
    if (!earlier.name().equals(later.name())) {
      return true;
    }
    if (earlier.isExclusive() || later.isExclusive()) {
      return token > itsToken;
    }
    return token != itsToken || earlier.limit() == SHARED || later.limit() == SHARED;
  }

  private Algorithm open(int member, Claim claim) {
    open.put(claim.id(), claim);
    owners.put(claim.id(), member);
    return members.get(member);
  }

  private Queue<Message> link(int from, int to) {
    return links.get(from * size + to);
  }

  private final class MemberId implements Group {
    private final int self;
    private final Fence fence = new Fence();

    MemberId(int self) {
      this.self = self;
    }

    @Override
    public int self() {
      return self;
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public void send(int to, Message message) {
      sent.add(new Sent(self, to, message));
      link(self, to).add(message);
    }

    @Override
    public void sendToOthers(Message message) {
      IntStream.range(0, size).filter(to -> to != self).forEach(to -> send(to, message));
    }

    @Override
    public void afterFlush(Runnable action) {
      AtomicInteger absent = new AtomicInteger(size);
      Runnable present =
          () -> {
            if (absent.decrementAndGet() == 0) {
              action.run();
            }
          };
      for (int from = 0; from < size; from++) {
        link(from, self).add(new Marker(present));
      }
    }

    @Override
    public Fence fence() {
      return fence;
    }

    @Override
    public void grant(long id, long token) {
      fence.observe(token);
      Claim claim = open.get(id);
      if (claim == null) {
        return;
      }
      inside.put(id, claim);
      List<Claim> together =
          inside.values().stream().filter(other -> other.name().equals(claim.name())).toList();
      if (together.stream().anyMatch(each -> together.size() > each.limit())) {
        throw new AssertionError("Too many are inside: " + together);
      }
      tokens.forEach(
          (earlier, itsToken) -> {
            if (!mayFollow(earlier, itsToken, claim, token)) {
              throw new AssertionError("The token of claim " + id + " did not rise");
            }
          });
      tokens.put(claim, token);
      entered.add(id);
    }

    @Override
    public void busy(long id) {
      if (open.remove(id) != null) {
        turnedDown.add(id);
      }
    }
  }
}
