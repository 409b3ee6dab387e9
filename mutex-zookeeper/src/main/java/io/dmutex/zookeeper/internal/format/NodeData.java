package io.dmutex.zookeeper.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.spi.Holder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The data of an attempt's node: {@code dmutex/1 PID HOST LABEL} in UTF-8, with {@code revoked} in
 * front once its hold has been broken. HOST is {@link Holder#hostAndThread}.
 */
public final class NodeData {
  private static final String VERSION = "dmutex/1";
  private static final String REVOKED = "revoked ";
  private static final Pattern FORM =
      Pattern.compile(
          "(?:" + REVOKED + ")?" + VERSION + " ([0-9]{1,18}) (\\S*) (.*)", Pattern.DOTALL);

  private NodeData() {}

  /** Returns the data that describes a holder. */
  public static byte[] of(Holder holder) {
    return describe(holder).getBytes(UTF_8);
  }

  /** Returns the data that tells this holder to give its lock up. */
  public static byte[] revoked(Holder holder) {
    return (REVOKED + describe(holder)).getBytes(UTF_8);
  }

  /** Tells whether the data came from {@link #revoked}. */
  public static boolean isRevoked(byte[] data) {
    return new String(data, UTF_8).startsWith(REVOKED + VERSION);
  }

  /** Returns the holder, unless other software wrote the data. */
  public static Optional<Holder> parse(byte[] data) {
    Matcher form = FORM.matcher(new String(data, UTF_8));
    return form.matches()
        ? Optional.of(Holder.read(form.group(2), Long.parseLong(form.group(1)), form.group(3)))
        : Optional.empty();
  }

  private static String describe(Holder holder) {
    return VERSION + " " + holder.pid() + " " + holder.hostAndThread() + " " + holder.label();
  }
}
