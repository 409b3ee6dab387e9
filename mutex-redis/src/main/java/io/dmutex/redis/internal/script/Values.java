package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.lease.Hint;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a waiter, a holder and a hint; see {@code lib/read_value.lua}. */
public final class Values {
  private static final String SHARED = "shared";
  private static final Pattern HOLDER =
      Pattern.compile(
          "dmutex1 (?<id>[^\\s!/+]+)!?(?:/(?<form>shared|\\d{1,9}))?(?:\\+(?<minEnd>\\d{1,18})\\+\\d+)?"
              + " (?<token>-?\\d{1,18}) (?<since>\\d{1,18}) \\S+ (?<pid>\\d{1,18})"
              + " (?<host>\\S*) (?<label>.*)",
          Pattern.DOTALL);

  private static final Pattern ENTRY =
      Pattern.compile(
          "dmutex1 (?<id>[^\\s/]+)(?:/(?<form>shared|\\d{1,9}))? \\S+ (?<pid>\\d{1,18})"
              + " (?<host>\\S*) (?<label>.*)",
          Pattern.DOTALL);

  /** A release that knows only exclusive holds takes all of an entry's first word for the id. */
  private static final Pattern HINT =
      Pattern.compile(
          "1 (?<token>-?\\d{1,18}) (?<ticket>\\d{1,18}) (?<id>[^\\s!/+]++)\\S* (?<key>.+)",
          Pattern.DOTALL);

  private Values() {}

  /** Returns what identifies an attempt in a queue. */
  public static String entry(LockRequest request, String client) {
    Holder holder = request.holder();
    int limit = request.limit();
    return "dmutex1 "
        + request.id()
        + (request.isExclusive() ? "" : "/" + (limit == Limits.SHARED ? SHARED : limit))
        + " "
        + client
        + " "
        + holder.pid()
        + " "
        + holder.hostAndThread()
        + " "
        + holder.label();
  }

  /** Reads a hold's value. Empty for a Redlock vote, which is not yet a hold. */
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
    Instant since = Instant.ofEpochMilli(Long.parseLong(parts.group("since")));
    MutexInfo info =
        holderIn(parts)
            .describe(name, parts.group("id"), since, floor.under(token), waiters)
            .withLimit(limitOf(parts.group("form")));
    String minEnd = parts.group("minEnd");
    return Optional.of(
        minEnd == null
            ? info
            : info.withMinHoldUntil(Instant.ofEpochMilli(Long.parseLong(minEnd))));
  }

  /** Reads a waiter's {@link #entry}. */
  public static MutexWaiter describeWaiter(String entry, Instant since) {
    Matcher parts = ENTRY.matcher(entry);
    return parts.matches()
        ? holderIn(parts).describeWaiter(parts.group("id"), since, limitOf(parts.group("form")))
        : MutexWaiter.foreign(since);
  }

  private static Holder holderIn(Matcher parts) {
    return Holder.read(
        parts.group("host"), Long.parseLong(parts.group("pid")), parts.group("label"));
  }

  private static int limitOf(@Nullable String form) {
    if (form == null) {
      return Limits.EXCLUSIVE;
    }
    return form.equals(SHARED) ? Limits.SHARED : Integer.parseInt(form);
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
