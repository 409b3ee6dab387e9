package io.dmutex.comparison.faults.schedule;

import io.dmutex.comparison.faults.schedule.Fault.Aim;
import io.dmutex.comparison.faults.schedule.Fault.Effect;
import io.dmutex.comparison.faults.worker.HoldKind;
import io.dmutex.comparison.faults.worker.Locks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * One fault, or two at once, while a lock is held.
 *
 * @param hold the kind of hold that the faults find
 * @param delay the leases from the grant to the fault, so that it meets every phase of renewal
 * @param length the leases for which the fault lasts
 * @param seed for the choices that the faults make
 */
public record Round(
    List<Fault> faults, String lock, HoldKind hold, double delay, double length, long seed) {
  /** Deals the faults like cards: each comes once before any comes again. */
  public static List<Round> schedule(List<Fault> kinds, Set<HoldKind> holds, int count, long seed) {
    Random dice = new Random(seed);
    Deque<Fault> cards = new ArrayDeque<>();
    while (cards.size() < count) {
      List<Fault> deck = new ArrayList<>(kinds);
      Collections.shuffle(deck, dice);
      cards.addAll(deck.subList(0, Math.min(deck.size(), count - cards.size())));
    }
    List<Round> rounds = new ArrayList<>();
    while (!cards.isEmpty()) {
      boolean firstDeck = count - cards.size() < kinds.size();
      Fault first = cards.remove();
      boolean two =
          dice.nextBoolean() && !cards.isEmpty() && goTogether(first, cards.element(), firstDeck);
      rounds.add(
          of(
              two ? List.of(first, cards.remove()) : List.of(first),
              HoldKind.anyOf(holds, dice),
              dice));
    }
    return rounds;
  }

  /** Tells whether the holder's lock must pass on before the round's fault ends. */
  public boolean expectsTakeover() {
    return faults.size() == 1 && faults.get(0).effect() == Effect.FATAL;
  }

  private static Round of(List<Fault> faults, HoldKind hold, Random dice) {
    // The first lock has enough threads to use up its permits. The second has one in each worker,
    // so that no second long minimum is asked for.
    String lock =
        Locks.NAMES.get(
            switch (hold) {
              case PERMIT -> 0;
              case MINIMUM -> 1;
              case EXCLUSIVE, SHARED -> dice.nextInt(Locks.NAMES.size());
            });
    double delay = dice.nextDouble(0.4);
    // A harmless fault has a calm lease on either side, so that nothing else can explain a loss.
    return faults.get(0).effect() == Effect.HARMLESS
        ? new Round(faults, lock, hold, 1 + delay, 1, dice.nextLong())
        : new Round(faults, lock, hold, delay, dice.nextDouble(0.3, 1.7), dice.nextLong());
  }

  private static boolean goTogether(Fault one, Fault other, boolean firstDeck) {
    return one.aim() != other.aim() && isSociable(one, firstDeck) && isSociable(other, firstDeck);
  }

  /** A fatal fault first comes alone, so that even the shortest run times its takeover. */
  private static boolean isSociable(Fault fault, boolean firstDeck) {
    return fault.aim() != Aim.ALL
        && (fault.effect() == Effect.HARMFUL || (fault.effect() == Effect.FATAL && !firstDeck));
  }
}
