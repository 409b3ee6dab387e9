package io.dmutex.spi;

/**
 * One thing that {@link BackendAdmin#check} found out.
 *
 * @param verdict what it means for locks
 * @param topic a word or two in lower case, as in "version" or "eviction policy"
 * @param detail what was found and, unless all is well, what to do about it. No secrets.
 */
public record Finding(Verdict verdict, String topic, String detail) {
  /** What a finding means for locks, from best to worst. */
  public enum Verdict {
    /** Nothing to do. */
    OK,
    /** Locks work, but more slowly or less safely than they could. */
    WARNING,
    /** Locks do not work. */
    FAILURE
  }

  /** Returns a finding that needs nothing done. */
  public static Finding ok(String topic, String detail) {
    return new Finding(Verdict.OK, topic, detail);
  }

  /** Returns a finding under which locks still work. */
  public static Finding warning(String topic, String detail) {
    return new Finding(Verdict.WARNING, topic, detail);
  }

  /** Returns a finding under which locks do not work. */
  public static Finding failure(String topic, String detail) {
    return new Finding(Verdict.FAILURE, topic, detail);
  }
}
