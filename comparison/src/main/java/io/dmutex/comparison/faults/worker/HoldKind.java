package io.dmutex.comparison.faults.worker;

import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Form;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** The ways in which workers hold a lock. */
public enum HoldKind {
  EXCLUSIVE(4),
  SHARED(2),
  PERMIT(2),
  /** A hold with a minimum. */
  MINIMUM(1);

  private static final int PERMITS = 2;

  private final int weight;

  HoldKind(int weight) {
    this.weight = weight;
  }

  /**
   * Picks one of some kinds. Exclusive holds come most often, as they are what meets the others.
   */
  public static HoldKind anyOf(Collection<HoldKind> kinds, Random dice) {
    List<HoldKind> deck =
        kinds.stream()
            .sorted()
            .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
            .toList();
    return deck.get(dice.nextInt(deck.size()));
  }

  /**
   * Returns the form of a hold at which a fault aims. Its minimum outlasts a dead holder's lease.
   */
  public Form aimedAt(Duration lease) {
    return switch (this) {
      case EXCLUSIVE -> Form.EXCLUSIVE;
      case SHARED -> Form.SHARED;
      case PERMIT -> new Form(PERMITS, 0);
      case MINIMUM -> new Form(1, Clock.micros(lease) * 7 / 4);
    };
  }

  /**
   * Returns the form of any other hold. Callers disagree on the permits, and minimums are brief.
   */
  Form ordinary(Duration lease, Random dice) {
    return switch (this) {
      case EXCLUSIVE, SHARED -> aimedAt(lease);
      case PERMIT -> new Form(PERMITS + dice.nextInt(2), 0);
      case MINIMUM ->
          new Form(dice.nextBoolean() ? 1 : Form.SHARED.limit(), Clock.micros(lease) / 16);
    };
  }

  /** Returns its name in flags. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
