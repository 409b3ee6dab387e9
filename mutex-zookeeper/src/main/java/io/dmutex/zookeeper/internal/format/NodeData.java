package io.dmutex.zookeeper.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.spi.Holder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The data of an attempt's node: {@code dmutex/1 PID HOST LABEL} in UTF-8. */
public final class NodeData {
  private static final String VERSION = "dmutex/1";
  private static final Pattern FORM =
      Pattern.compile(VERSION + " ([0-9]{1,18}) (\\S*) (.*)", Pattern.DOTALL);

  private NodeData() {}

  /** Returns the data that describes a holder. */
  public static byte[] of(Holder holder) {
    return (VERSION + " " + holder.pid() + " " + holder.host() + " " + holder.label())
        .getBytes(UTF_8);
  }

  /** Returns the holder, unless other software wrote the data. */
  public static Optional<Holder> parse(byte[] data) {
    Matcher form = FORM.matcher(new String(data, UTF_8));
    return form.matches()
        ? Optional.of(new Holder(form.group(2), Long.parseLong(form.group(1)), form.group(3)))
        : Optional.empty();
  }
}
