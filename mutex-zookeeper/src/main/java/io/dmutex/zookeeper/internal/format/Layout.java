package io.dmutex.zookeeper.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.common.PathUtils;

/**
 * Maps lock names to the children of a root node, one to one. What ZooKeeper forbids in a node's
 * name, and the percent sign, is percent-encoded as UTF-8; everything else stays as it is.
 */
public final class Layout {
  private static final HexFormat ESCAPES = HexFormat.of().withPrefix("%").withUpperCase();

  /** It sorts after digits, so no lock on the root's own path takes it for a waiter. */
  private static final String MARKER = "dmutex%marker";

  private static final String MIN_HOLDS = "dmutex%min-";

  private final String root;
  private final String prefix;

  /** Takes a path that {@link #cleanPath} returned. */
  public Layout(String root) {
    this.root = root.isEmpty() ? "/" : root;
    this.prefix = root + "/";
  }

  /**
   * Returns a path as people type it in the form {@code /a/b}, or empty for the top.
   *
   * @param what the setting's name, for the message
   */
  public static String cleanPath(String what, String typed) {
    String inner = typed.strip().replaceAll("^/+|(?<!/)/+$", "");
    if (inner.isEmpty()) {
      return "";
    }
    try {
      PathUtils.validatePath("/" + inner);
    } catch (IllegalArgumentException quotesTheText) {
      throw new IllegalArgumentException(
          what
              + " is no ZooKeeper path: no part of it may be empty, \".\" or \"..\", or hold a"
              + " control character or an emoji");
    }
    return "/" + inner;
  }

  /** Returns the path of the node above a path's. */
  public static String parentOf(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }

  /** Returns the last part of a path. */
  public static String lastPartOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Returns the path of the node whose children are the locks. */
  public String root() {
    return root;
  }

  /** Tells whether the root is "/", whose other children belong to other software. */
  public boolean isTop() {
    return root.equals("/");
  }

  /** Returns the paths from the top down to the root, without "/". */
  public List<String> pathsDownToRoot() {
    List<String> paths = new ArrayList<>();
    for (int end = prefix.indexOf('/', 1); end > 0; end = prefix.indexOf('/', end + 1)) {
      paths.add(prefix.substring(0, end));
    }
    return paths;
  }

  /** Returns the path of a lock's node. */
  public String pathOf(String name) {
    return prefix + encode(name);
  }

  /** Returns the path of the {@link Marker}. No name maps to it, since "%ma" is no escape. */
  public String markerPath() {
    return prefix + MARKER;
  }

  /** Returns the path of the empty node that exists as long as the marker has this revision. */
  public String revisionPath(String revision) {
    return prefix + MARKER + "-" + revision;
  }

  /** Returns the path of a node that is created and deleted in one step, to read the time. */
  public String clockPath() {
    return prefix + "dmutex%now";
  }

  /**
   * Returns the parent of a lock's {@link MinHoldRecord}s. Inside the lock's node, they would keep
   * a client that does not know them waiting for ever.
   */
  public String minHoldsOf(String lockPath) {
    return prefix + MIN_HOLDS + lastPartOf(lockPath);
  }

  /** Returns the lock whose minimum holds a child of the root keeps, if it keeps any. */
  public static Optional<String> nameOfMinHolds(String child) {
    return child.startsWith(MIN_HOLDS)
        ? nameOf(child.substring(MIN_HOLDS.length()))
        : Optional.empty();
  }

  /** Returns the lock that a child of the root stands for, unless no name maps to it. */
  public static Optional<String> nameOf(String child) {
    try {
      return Optional.of(URLDecoder.decode(child.replace("+", "%2B"), UTF_8))
          .filter(name -> encode(name).equals(child));
    } catch (IllegalArgumentException strayPercentSign) {
      return Optional.empty();
    }
  }

  private static String encode(String name) {
    if (name.equals(".") || name.equals("..")) {
      return name.replace(".", "%2E");
    }
    StringBuilder encoded = new StringBuilder(name.length());
    for (int i = 0; i < name.length(); ) {
      int c = name.codePointAt(i);
      if (staysAsItIs(c)) {
        encoded.append((char) c);
      } else {
        ESCAPES.formatHex(encoded, Character.toString(c).getBytes(UTF_8));
      }
      i += Character.charCount(c);
    }
    return encoded.toString();
  }

  private static boolean staysAsItIs(int c) {
    return (c >= 0x20 && c < 0x7F && c != '/' && c != '%')
        || (c >= 0xA0 && c < 0xD800)
        || (c >= 0xF900 && c < 0xFFF0);
  }
}
