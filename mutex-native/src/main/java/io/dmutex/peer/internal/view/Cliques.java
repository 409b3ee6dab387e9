package io.dmutex.peer.internal.view;

import java.util.BitSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds members that are all in contact with each other, as every algorithm needs them to be. */
final class Cliques {
  /** The search is exponential at worst. This many steps finish it for up to 25 members. */
  private static final int MAX_STEPS = 1 << 14;

  private final IntFunction<BitSet> contactsOf;
  private final int needed;
  private int steps;

  /** Prepares to find at least {@code needed} members, given whom each says it reaches. */
  Cliques(IntFunction<BitSet> contactsOf, int needed) {
    this.contactsOf = contactsOf;
    this.needed = needed;
  }

  /**
   * Returns enough of the candidates, and as many more as fit; null if there are not enough.
   * Incumbents come first, so that a newcomer with a broken link cannot push one out.
   */
  @Nullable BitSet find(BitSet candidates, BitSet incumbents) {
    BitSet clique = within(wellConnected(incumbents));
    if (clique == null) {
      steps = 0;
      clique = within(wellConnected(candidates));
    }
    if (clique != null) {
      extend(clique, incumbents);
      extend(clique, candidates);
    }
    return clique;
  }

  /** Drops those that reach too few, as most do in a starting group, and spares the search. */
  private BitSet wellConnected(BitSet members) {
    BitSet rest = (BitSet) members.clone();
    int before;
    do {
      before = rest.cardinality();
      for (int a = rest.nextSetBit(0); a >= 0; a = rest.nextSetBit(a + 1)) {
        BitSet reached = without(rest, a);
        reached.and(contactsOf.apply(a));
        if (reached.cardinality() + 1 < needed) {
          rest.clear(a);
        }
      }
    } while (rest.cardinality() < before);
    return rest;
  }

  // Of two members that are not in contact, one must be dropped, so try both. Fewer than half
  // can be dropped in all, which bounds the depth.
  private @Nullable BitSet within(BitSet members) {
    if (members.cardinality() < needed || ++steps > MAX_STEPS) {
      return null;
    }
    for (int a = members.nextSetBit(0); a >= 0; a = members.nextSetBit(a + 1)) {
      BitSet unreached = without(members, a);
      unreached.andNot(contactsOf.apply(a));
      if (!unreached.isEmpty()) {
        // First try keeping a, and dropping those that it cannot reach. They may be dead, and a
        // dead
        // member's last heartbeat still says that it reaches everyone.
        BitSet trustingA = (BitSet) members.clone();
        trustingA.andNot(unreached);
        BitSet clique = within(trustingA);
        return clique != null ? clique : within(without(members, a));
      }
    }
    return (BitSet) members.clone();
  }

  private void extend(BitSet clique, BitSet others) {
    for (int a = others.nextSetBit(0); a >= 0; a = others.nextSetBit(a + 1)) {
      if (!clique.get(a) && reachesAll(a, clique)) {
        clique.set(a);
      }
    }
  }

  private boolean reachesAll(int a, BitSet members) {
    for (int b = members.nextSetBit(0); b >= 0; b = members.nextSetBit(b + 1)) {
      if (!contactsOf.apply(a).get(b) || !contactsOf.apply(b).get(a)) {
        return false;
      }
    }
    return true;
  }

  private static BitSet without(BitSet members, int member) {
    BitSet rest = (BitSet) members.clone();
    rest.clear(member);
    return rest;
  }
}
