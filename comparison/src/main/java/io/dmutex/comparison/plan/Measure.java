package io.dmutex.comparison.plan;

import java.util.Locale;

/** A part of the comparison. */
public enum Measure {
  SPEED,
  MESSAGES,
  FAILURES,
  CODE,
  SCALE;

  /** Returns its name in flags. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
