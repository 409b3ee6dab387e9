package io.dmutex.peer.internal.algorithm;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Adds to {@link Central} that an exclusive lock passes between the claims of one member without a
 * round trip.
 *
 * <p>A <em>run</em> is a member's exclusive claims that stand next to each other at the front of a
 * {@link CentralQueue}. The coordinator grants to all of them, each with its own token, and counts
 * them as holders until each is released. This class lets them enter one at a time, in the order of
 * their grants. A claim that has not entered is still a waiter to everything above, so it may
 * withdraw, and asks again in a new view.
 *
 * <p>Invariant: a claim of a run enters only when no other is inside.
 */
final class CentralPassing implements Algorithm {
  /** To oneself, so that nobody enters from within a call of {@link #end}. */
  private record Pass(String name) implements Message {}

  private static final class Run {
    /** More than one only after {@link #reserve}. */
    final Set<Long> inside = new HashSet<>(2);

    /** The grants of those that have yet to enter, by claim. */
    final Map<Long, Central.Grant> next = new LinkedHashMap<>(2);
  }

  private final Group group;
  private final Central central;

  /** The names of this member's exclusive claims that await a grant, which has none. */
  private final Map<Long, String> names = new HashMap<>();

  private final Map<String, Run> runs = new HashMap<>();

  CentralPassing(Group group) {
    this.group = group;
    central = new Central(group);
  }

  @Override
  public void keep(Claim claim) {
    if (claim.isExclusive()) {
      run(claim.name()).inside.add(claim.id());
    }
    central.keep(claim);
  }

  @Override
  public void request(Claim claim) {
    if (claim.isExclusive()) {
      names.put(claim.id(), claim.name());
    }
    central.request(claim);
  }

  @Override
  public void end(Claim claim) {
    central.end(claim);
    names.remove(claim.id());
    Run run = runs.get(claim.name());
    if (run == null) {
      return;
    }
    run.inside.remove(claim.id());
    run.next.remove(claim.id());
    if (!run.next.isEmpty()) {
      group.send(group.self(), new Pass(claim.name()));
    } else if (run.inside.isEmpty()) {
      runs.remove(claim.name());
    }
  }

  @Override
  public void receive(int from, Message message) {
    if (message instanceof Central.Grant grant && names.containsKey(grant.claim())) {
      String name = names.remove(grant.claim());
      run(name).next.put(grant.claim(), grant);
      admitNext(name);
    } else if (message instanceof Pass pass) {
      admitNext(pass.name());
    } else {
      if (message instanceof Central.Busy busy) {
        names.remove(busy.claim());
      }
      central.receive(from, message);
    }
  }

  private void admitNext(String name) {
    Run run = runs.get(name);
    if (run != null && run.inside.isEmpty()) {
      Central.Grant first = run.next.values().iterator().next();
      run.next.remove(first.claim());
      run.inside.add(first.claim());
      central.receive(Group.LEADER, first);
    }
  }

  private Run run(String name) {
    return runs.computeIfAbsent(name, unused -> new Run());
  }
}
