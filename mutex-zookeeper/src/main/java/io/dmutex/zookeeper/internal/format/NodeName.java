package io.dmutex.zookeeper.internal.format;

import java.util.Arrays;

/**
 * The name of a child of a lock's node. Names sort as in Curator's {@code InterProcessMutex}: as
 * text, by what follows the last {@code lock-}, or by the whole name if that is absent. The nodes
 * of Curator's read-write lock sort among them by their sequence numbers.
 */
public final class NodeName implements Comparable<NodeName> {
  /** The digits that ZooKeeper appends to a {@link #prefixFor prefix}. */
  public static final int SEQUENCE_LENGTH = 10;

  private static final String MARK = "lock-";
  private static final String READER = "__READ__";
  private static final String WRITER = "__WRIT__";

  /**
   * Follows the id in our names. Curator's read-write lock sorts by what follows its writer's mark,
   * and a dot comes before every digit, so it takes our node for a writer ahead of all its own.
   */
  private static final String TAIL = "-" + MARK + WRITER + "." + MARK;

  private static final String MAX_SEQUENCE = Integer.toString(Integer.MAX_VALUE);

  // The counter sticks or turns negative at its limit. This leaves room for creates in flight.
  private static final long MAX_USABLE_SEQUENCE = Integer.MAX_VALUE - 1_000_000;

  private final String text;
  private final char[] sortKey;

  /** Wraps a child's name. */
  public NodeName(String text) {
    this.text = text;
    this.sortKey = after(WRITER, after(READER, after(MARK, text))).toCharArray();
  }

  /** Returns the name of an attempt's node, up to its sequence number. */
  public static String prefixFor(String attemptId) {
    return "_c_" + attemptId + TAIL;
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

  /** Tells whether this is a reader or a writer of Curator's read-write lock. */
  public boolean isOfReadWriteLock() {
    return !text.contains(MARK) && (text.contains(READER) || text.contains(WRITER));
  }

  /**
   * Tells whether this node's client follows the marker and heeds a revocation. Those of the first
   * release do neither, and their names lack the tail.
   */
  public boolean isOfCurrentFormat() {
    return text.contains(TAIL);
  }

  /** Tells whether a node that we created has a number that later nodes will sort after. */
  public boolean hasUsableSequence() {
    long sequence = Long.parseLong(new String(sortKey));
    return sequence >= 0 && sequence <= MAX_USABLE_SEQUENCE;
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

  private static String after(String mark, String text) {
    int at = text.lastIndexOf(mark);
    return at < 0 ? text : text.substring(at + mark.length());
  }
}
