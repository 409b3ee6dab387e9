package io.dmutex.zookeeper.internal.format;

import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a child of a lock's node. Names sort as in Curator's {@code InterProcessMutex}: as
 * text, by what follows the last {@code lock-}, or by the whole name if that is absent. The nodes
 * of Curator's read-write lock sort among them by their sequence numbers.
 *
 * <p>Ours are {@code _c_ID-lock-FORM__WRIT__.lock-SEQUENCE}. FORM is empty for an exclusive hold,
 * {@code s} for a shared one, or a permit's count; then {@code m} if it has a minimum hold.
 */
public final class NodeName implements Comparable<NodeName> {
  /** The digits that ZooKeeper appends to a {@link #prefixFor prefix}. */
  public static final int SEQUENCE_LENGTH = 10;

  /** The most names of 75 characters, our longest, that fit the 1 MiB which any client accepts. */
  public static final int MAX_LISTABLE = 13_200;

  private static final String MARK = "lock-";
  private static final String READER = "__READ__";
  private static final String WRITER = "__WRIT__";

  /**
   * Follows the form in our names. Curator's read-write lock sorts by what follows its writer's
   * mark, and a dot comes before every digit, so it takes our node for a writer ahead of all its
   * own.
   */
  private static final String TAIL = WRITER + "." + MARK;

  private static final Pattern FORM =
      Pattern.compile("-" + MARK + "(?:(s)|([1-9][0-9]{0,4}))?(m)?" + Pattern.quote(TAIL));

  private static final String MAX_SEQUENCE = Integer.toString(Integer.MAX_VALUE);

  // The counter sticks or turns negative at its limit. This leaves room for creates in flight.
  private static final long MAX_USABLE_SEQUENCE = Integer.MAX_VALUE - 1_000_000;

  private final String text;
  private final char[] sortKey;
  private final boolean ofCurrentFormat;
  private final int limit;
  private final boolean hasMinHold;

  /** Wraps a child's name. */
  public NodeName(String text) {
    this.text = text;
    this.sortKey = after(WRITER, after(READER, after(MARK, text))).toCharArray();
    Matcher form = FORM.matcher(text);
    this.ofCurrentFormat = form.find();
    this.limit = ofCurrentFormat ? limitIn(form) : Limits.EXCLUSIVE;
    this.hasMinHold = ofCurrentFormat && form.group(3) != null;
  }

  /** Returns the name of an attempt's node, up to its sequence number. */
  public static String prefixFor(LockRequest request) {
    String limit =
        switch (request.limit()) {
          case Limits.EXCLUSIVE -> "";
          case Limits.SHARED -> "s";
          default -> Integer.toString(request.limit());
        };
    return "_c_"
        + request.id()
        + "-"
        + MARK
        + limit
        + (request.minHoldMillis() > 0 ? "m" : "")
        + TAIL;
  }

  /** Returns its {@linkplain Limits limit}. A node of other software is exclusive. */
  public int limit() {
    return limit;
  }

  /** Tells whether it may leave a {@link MinHoldRecord} behind. */
  public boolean hasMinHold() {
    return hasMinHold;
  }

  /** Returns the id between {@code _c_} and {@code -lock-}, or an empty string. */
  public String attemptId() {
    int end = text.lastIndexOf("-" + MARK);
    return text.startsWith("_c_") && end >= 3 ? text.substring(3, end) : "";
  }

  /** Tells whether this node can keep a later attempt waiting. Other children are ignored. */
  public boolean isInQueue() {
    return Arrays.compare(sortKey, MAX_SEQUENCE.toCharArray()) <= 0;
  }

  /** Tells whether this looks like a node of ours, or of one of Curator's locks. */
  public boolean isOfALock() {
    return text.contains(MARK) || isOfReadWriteLock();
  }

  /** Tells whether this is a reader or a writer of Curator's read-write lock. */
  public boolean isOfReadWriteLock() {
    return !text.contains(MARK) && (text.contains(READER) || text.contains(WRITER));
  }

  /**
   * Tells whether this node's client follows the marker, and heeds revocations and minimum holds.
   * Those of the first release do not, and their names lack the tail.
   */
  public boolean isOfCurrentFormat() {
    return ofCurrentFormat;
  }

  /** Tells whether a node that we created has a number that later nodes will sort after. */
  public boolean hasUsableSequence() {
    return sequence() >= 0 && sequence() <= MAX_USABLE_SEQUENCE;
  }

  /** Returns the number of a node that we created: how many its parent had been given before. */
  public long sequence() {
    return Long.parseLong(new String(sortKey));
  }

  @Override
  public int compareTo(NodeName that) {
    int order = Arrays.compare(sortKey, that.sortKey);
    return order != 0 ? order : text.compareTo(that.text);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof NodeName that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  private static int limitIn(Matcher form) {
    if (form.group(1) != null) {
      return Limits.SHARED;
    }
    return form.group(2) == null ? Limits.EXCLUSIVE : Integer.parseInt(form.group(2));
  }

  private static String after(String mark, String text) {
    int at = text.lastIndexOf(mark);
    return at < 0 ? text : text.substring(at + mark.length());
  }
}
