package io.dmutex.redis.internal.script;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Holder;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text that is stored for a waiter and for a holder; see {@code store.lua}. */
public final class Values {
  private static final Pattern HOLDER =
      Pattern.compile(
          "dmutex1 (?<id>\\S+) (?<token>-?\\d{1,18}) (?<since>\\d{1,18}) \\S+ (?<pid>\\d{1,18})"
              + " (?<host>\\S*) (?<label>.*)",
          Pattern.DOTALL);

  private Values() {}

  /** Returns what identifies an attempt in a queue. */
  public static String claim(String id, String client, Holder holder) {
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
  public static Optional<MutexInfo> describe(String name, String value, int waiters) {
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
    return Optional.of(MutexInfo.of(name, parts.group("id"), holder, since, token, waiters));
  }
}
