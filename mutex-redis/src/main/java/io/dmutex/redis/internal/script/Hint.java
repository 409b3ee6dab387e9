package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A message on a client's channel.
 *
 * @param token of a grant; negative for a Redlock vote; 0 for no more than "look again"
 * @param ticket which queue entry was granted, since a repeated request can make a second
 */
public record Hint(String name, String id, long token, long ticket) {
  private static final Pattern FORM =
      Pattern.compile("1 (-?\\d{1,18}) (\\d{1,18}) (\\S+) (.+)", Pattern.DOTALL);

  /** Reads a message, if it is a hint in a format that this version knows. */
  public static Optional<Hint> parse(byte[] message, Layout layout) {
    Matcher parts = FORM.matcher(new String(message, UTF_8));
    if (!parts.matches()) {
      return Optional.empty();
    }
    long token = Long.parseLong(parts.group(1));
    long ticket = Long.parseLong(parts.group(2));
    return layout
        .nameOf(parts.group(4).getBytes(UTF_8))
        .map(name -> new Hint(name, parts.group(3), token, ticket));
  }
}
