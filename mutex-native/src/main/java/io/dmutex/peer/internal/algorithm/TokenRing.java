package io.dmutex.peer.internal.algorithm;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The token ring: each name has a token that travels from member to member, and whoever has it may
 * enter once before passing it on.
 *
 * <p>Laps begin and end at the leader. After a lap in which nobody used it, the token rests there
 * as no state at all, until a {@link Fetch} sets it going.
 *
 * <pre>
 * A token is   Until                                    Then it is
 * resting      a fetch reaches the leader               travelling
 * travelling   it reaches a member with a waiter        held
 *              it reaches the leader, unused in a lap   resting
 * held         the claim ends                           travelling
 * </pre>
 *
 * <p>Invariant: a name never has two tokens, because only the leader makes and retires them.
 *
 * <p>One claim at a time has the token. {@link TokenRingSharing} adds shared holds and permits.
 */
public final class TokenRing implements Algorithm {
  /** The right to enter. If it was {@code used} in this lap, it will go round once more. */
  public record Token(String name, boolean used, long highestToken) implements Message {}

  /** Travels to the leader, and starts the token if it rests. */
  public record Fetch(String name) implements Message {}

  /**
   * A fetch for a claim that does not wait, which goes the whole way round. It can overtake the
   * token only where that is held, so if it gets back first the lock is busy.
   */
  public record TryFetch(String name, int origin, long claim) implements Message {}

  /** To a new leader: this name's token exists already, so make none. */
  public record Keep(String name) implements Message {}

  private static final long NOBODY = 0;

  /** A name that this member holds or wants, or whose token is on its way here. */
  private static final class Station {
    final Map<Long, Claim> waiting = new LinkedHashMap<>(2);
    long holder = NOBODY;
    boolean tokenDue;
  }

  private final Group group;
  private final Consumer<Claim> enter;
  private final Map<String, Station> stations = new HashMap<>();

  /** At the leader: the names whose token does not rest. */
  private final Set<String> travelling = new HashSet<>();

  /** Calls {@code enter} for each claim that gets the token. */
  TokenRing(Group group, Consumer<Claim> enter) {
    this.group = group;
    this.enter = enter;
  }

  @Override
  public void keep(Claim claim) {
    station(claim.name()).holder = claim.id();
    group.send(LEADER, new Keep(claim.name()));
  }

  @Override
  public void request(Claim claim) {
    Station station = station(claim.name());
    // A shared hold or a permit may yet enter together with those that wait here.
    boolean behindOthers = claim.isExclusive() && !station.waiting.isEmpty();
    if (!claim.waits() && (station.holder != NOBODY || behindOthers)) {
      group.busy(claim.id());
      return;
    }
    station.waiting.put(claim.id(), claim);
    if (!claim.waits()) {
      startIfResting(claim.name());
      if (station.waiting.containsKey(claim.id())) {
        forward(new TryFetch(claim.name(), group.self(), claim.id()));
      }
    } else if (station.holder == NOBODY && !station.tokenDue) {
      station.tokenDue = true;
      onFetch(new Fetch(claim.name()));
    }
  }

  @Override
  public void end(Claim claim) {
    Station station = station(claim.name());
    if (station.holder == claim.id()) {
      station.holder = NOBODY;
      // Another lap follows, so under load nobody needs to fetch: one message for each entry.
      station.tokenDue = true;
      pass(claim.name(), /* used= */ true);
    } else {
      withdraw(claim.name(), claim.id());
    }
  }

  @Override
  public void receive(int from, Message message) {
    if (message instanceof Token token) {
      group.fence().observe(token.highestToken());
      onToken(token.name(), token.used());
    } else if (message instanceof Fetch fetch) {
      onFetch(fetch);
    } else if (message instanceof TryFetch tryFetch) {
      onTryFetch(tryFetch);
    } else if (message instanceof Keep keep) {
      travelling.add(keep.name());
    }
  }

  /** Returns the claim of this member's that would get the token next. */
  @Nullable Claim firstWaiter(String name) {
    Station station = stations.get(name);
    return station == null || station.waiting.isEmpty()
        ? null
        : station.waiting.values().iterator().next();
  }

  private void onToken(String name, boolean used) {
    Claim first = firstWaiter(name);
    if (first != null) {
      Station station = station(name);
      station.holder = first.id();
      station.waiting.remove(first.id());
      enter.accept(first);
      return;
    }
    stations.remove(name);
    if (group.self() != LEADER) {
      pass(name, used);
    } else if (used) {
      pass(name, /* used= */ false);
    } else {
      travelling.remove(name);
    }
  }

  // If the token is not resting, the leader need do nothing. Either the token has yet to pass the
  // fetch's sender in this lap, or it has passed and the fetch overtook it. It can be overtaken
  // only where it is held, and a token that was held goes round once more.
  private void onFetch(Fetch fetch) {
    if (group.self() == LEADER) {
      startIfResting(fetch.name());
    } else {
      forward(fetch);
    }
  }

  private void onTryFetch(TryFetch tryFetch) {
    if (tryFetch.origin() != group.self()) {
      startIfResting(tryFetch.name());
      forward(tryFetch);
    } else if (withdraw(tryFetch.name(), tryFetch.claim())) {
      group.busy(tryFetch.claim());
    }
  }

  private void startIfResting(String name) {
    if (group.self() == LEADER && travelling.add(name)) {
      onToken(name, /* used= */ true);
    }
  }

  private boolean withdraw(String name, long claim) {
    Station station = station(name);
    boolean waited = station.waiting.remove(claim) != null;
    if (station.holder == NOBODY && station.waiting.isEmpty() && !station.tokenDue) {
      stations.remove(name);
    }
    return waited;
  }

  private void pass(String name, boolean used) {
    forward(new Token(name, used, group.fence().highest()));
  }

  private void forward(Message message) {
    group.send((group.self() + 1) % group.size(), message);
  }

  private Station station(String name) {
    return stations.computeIfAbsent(name, unused -> new Station());
  }
}
