package io.dmutex.zookeeper.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.spi.Holder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.data.Stat;

/**
 * The record of a minimum hold: {@code dmutex/1 MILLIS TOKEN PID HOST LABEL} in UTF-8. It has the
 * name of its attempt's node, and the minimum counts from its creation.
 *
 * @param since when the minimum began, in milliseconds of the server's clock
 * @param until when it ends, by the same clock
 */
public record MinHoldRecord(Holder holder, long token, long since, long until) {
  private static final Pattern FORM =
      Pattern.compile(
          "dmutex/1 ([0-9]{1,18}) ([0-9]{1,19}) ([0-9]{1,18}) (\\S*) (.*)", Pattern.DOTALL);

  /** Returns the data of a new record. */
  public static byte[] dataOf(long millis, long token, Holder holder) {
    return "dmutex/1 %s %s %s %s %s"
        .formatted(millis, token, holder.pid(), holder.hostAndThread(), holder.label())
        .getBytes(UTF_8);
  }

  /** Reads a record, unless other software wrote the data. */
  public static Optional<MinHoldRecord> parse(byte[] data, Stat stat) {
    Matcher form = FORM.matcher(new String(data, UTF_8));
    if (!form.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new MinHoldRecord(
            Holder.read(form.group(4), Long.parseLong(form.group(3)), form.group(5)),
            Long.parseUnsignedLong(form.group(2)),
            stat.getCtime(),
            stat.getCtime() + Long.parseLong(form.group(1))));
  }

  /** Judges it by a time that the server gave. Both are rounded down, so equal is too early. */
  public boolean hasPassedAt(long serverMillis) {
    return serverMillis > until;
  }
}
