package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.MutexInfo;
import io.dmutex.internal.lease.Hint;
import io.dmutex.spi.Holder;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of a waiter, a holder and a hint; see {@code lib/holder.lua}. */
public final class Values {
  private static final Pattern HOLDER =
      Pattern.compile(
          "dmutex1 (?<id>[^\\s!]+)!? (?<token>-?\\d{1,18}) (?<since>\\d{1,18}) \\S+ (?<pid>\\d{1,18})"
              + " (?<host>\\S*) (?<label>.*)",
          Pattern.DOTALL);
  private static final Pattern HINT =
      Pattern.compile(
          "1 (?<token>-?\\d{1,18}) (?<ticket>\\d{1,18}) (?<id>\\S+) (?<key>.+)", Pattern.DOTALL);

  private Values() {}

  /** Returns what identifies an attempt in a queue. */
  public static String entry(String id, String client, Holder holder) {
    return "dmutex1 "
        + id
        + " "
        + client
        + " "
        + holder.pid()
        + " "
        + holder.host()
        + " "
        + holder.label();
  }

  /** Reads a lock's value. Empty for a Redlock vote, which is not yet a hold. */
  public static Optional<MutexInfo> describe(
      String name, String value, int waiters, Marker.Floor floor) {
    Matcher parts = HOLDER.matcher(value);
    if (!parts.matches()) {
      return Optional.of(MutexInfo.foreign(name, waiters));
    }
    long token = Long.parseLong(parts.group("token"));
    if (token < 0) {
      return Optional.empty();
    }
    Holder holder =
        new Holder(parts.group("host"), Long.parseLong(parts.group("pid")), parts.group("label"));
    Instant since = Instant.ofEpochMilli(Long.parseLong(parts.group("since")));
    return Optional.of(
        holder.describe(name, parts.group("id"), since, floor.under(token), waiters));
  }

  /**
   * Reads a message on the client's channel, if it is a hint in a format that this version knows.
   */
  public static Optional<Hint> hint(byte[] message, Layout layout) {
    Matcher parts = HINT.matcher(new String(message, UTF_8));
    if (!parts.matches()) {
      return Optional.empty();
    }
    long token = Long.parseLong(parts.group("token"));
    long ticket = Long.parseLong(parts.group("ticket"));
    return layout
        .nameOf(parts.group("key").getBytes(UTF_8))
        .map(name -> new Hint(name, parts.group("id"), token, ticket));
  }
}
