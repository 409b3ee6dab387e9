package io.dmutex;

import io.dmutex.internal.text.Names;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the holds of one {@link Mutex} behave. Immutable: start from {@link #defaults()}; each {@code
 * with} method returns a copy, or throws {@link IllegalArgumentException} for a bad value.
 */
public final class MutexOptions {
  private static final MutexOptions DEFAULTS = new MutexOptions("", null, Duration.ZERO, false);

  private final String label;
  private final @Nullable Duration maxHold;
  private final Duration minHold;
  private final boolean interruptOnLoss;

  private MutexOptions(
      String label, @Nullable Duration maxHold, Duration minHold, boolean interruptOnLoss) {
    if (maxHold != null && minHold.compareTo(maxHold) > 0) {
      throw new IllegalArgumentException(
          "minHold (%s) must not be longer than maxHold (%s)".formatted(minHold, maxHold));
    }
    this.label = label;
    this.maxHold = maxHold;
    this.minHold = minHold;
    this.interruptOnLoss = interruptOnLoss;
  }

  /** Returns the options of a plain lock: no label, no bounds on the hold, no interrupt. */
  public static MutexOptions defaults() {
    return DEFAULTS;
  }

  /** Sets text of up to 256 UTF-8 bytes that {@link MutexAdmin} shows beside the holder. */
  public MutexOptions withLabel(String label) {
    return new MutexOptions(Names.checkLabel(label), maxHold, minHold, interruptOnLoss);
  }

  /**
   * Sets the longest hold. At that time after the grant the hold is lost, its listeners are told,
   * and the lock is freed, so that a hung holder cannot block others for ever. A leader's work has
   * up to a lease to return first.
   */
  public MutexOptions withMaxHold(Duration maxHold) {
    if (maxHold.isNegative() || maxHold.isZero()) {
      throw new IllegalArgumentException("maxHold must be positive, not " + maxHold);
    }
    return new MutexOptions(label, maxHold, minHold, interruptOnLoss);
  }

  /**
   * Sets the shortest hold. The backend keeps the lock until that time after the grant, even if the
   * hold or its client is closed, or its process dies. So a quick scheduled job is not run again by
   * another replica. Nothing waits for that time but those who want the lock.
   */
  public MutexOptions withMinHold(Duration minHold) {
    if (minHold.isNegative()) {
      throw new IllegalArgumentException("minHold must not be negative: " + minHold);
    }
    return new MutexOptions(label, maxHold, minHold, interruptOnLoss);
  }

  /**
   * Sets whether a loss interrupts the thread that acquired the hold. No interrupt comes after the
   * hold is closed, and none for an asynchronous acquisition, which has no thread.
   */
  public MutexOptions withInterruptOnLoss(boolean interruptOnLoss) {
    return new MutexOptions(label, maxHold, minHold, interruptOnLoss);
  }

  /** Returns the label, or an empty string. */
  public String label() {
    return label;
  }

  /** Returns the longest hold, or empty if there is no limit. */
  public Optional<Duration> maxHold() {
    return Optional.ofNullable(maxHold);
  }

  /** Returns the shortest hold, or zero. */
  public Duration minHold() {
    return minHold;
  }

  /** Tells whether a loss interrupts the thread that acquired the hold. */
  public boolean interruptOnLoss() {
    return interruptOnLoss;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MutexOptions that
        && label.equals(that.label)
        && Objects.equals(maxHold, that.maxHold)
        && minHold.equals(that.minHold)
        && interruptOnLoss == that.interruptOnLoss;
  }

  @Override
  public int hashCode() {
    return Objects.hash(label, maxHold, minHold, interruptOnLoss);
  }

  @Override
  public String toString() {
    return "MutexOptions[label=%s, maxHold=%s, minHold=%s, interruptOnLoss=%s]"
        .formatted(
            Names.quote(label), maxHold == null ? "none" : maxHold, minHold, interruptOnLoss);
  }
}
