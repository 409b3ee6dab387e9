package io.dmutex.internal.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes durations as people do: {@code 500ms}, {@code 1.5m}, {@code 1h 30m}. */
public final class Durations {
  private static final Pattern TERM = Pattern.compile("\\G([0-9]*\\.?[0-9]+)\\s*([a-z]+)\\s*");
  private static final int LONGEST_TEXT = 64;

  private Durations() {}

  /**
   * Reads a duration, in any letter case; ISO-8601 ({@code PT10S}) works too.
   *
   * @param what the setting's name, for the message
   * @throws IllegalArgumentException if the text is none, as a bare number is
   */
  public static Duration parse(String what, String text) {
    String lower = text.strip().toLowerCase(Locale.ROOT);
    if (lower.isEmpty() || lower.length() > LONGEST_TEXT) {
      throw notADuration(what);
    }
    try {
      return lower.startsWith("p") ? Duration.parse(lower) : sumOfTerms(what, lower);
    } catch (DateTimeParseException e) {
      throw notADuration(what);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(what + " is too long a time", e);
    }
  }

  /** Writes a duration for a message. */
  public static String format(Duration duration) {
    if (duration.toSeconds() == 0) {
      return BigDecimal.valueOf(duration.toNanos(), 6).stripTrailingZeros().toPlainString() + "ms";
    }
    return duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
  }

  private static Duration sumOfTerms(String what, String text) {
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher term = TERM.matcher(text);
    int read = 0;
    while (term.find()) {
      long unit = unit(what, term.group(2)).getDuration().toNanos();
      nanos = nanos.add(new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(unit)));
      read = term.end();
    }
    if (read < text.length()) {
      throw notADuration(what);
    }
    return Duration.ofNanos(nanos.toBigInteger().longValueExact());
  }

  private static ChronoUnit unit(String what, String word) {
    return switch (word) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
      case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
      case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
      case "h", "hr", "hrs", "hour", "hours" -> ChronoUnit.HOURS;
      case "d", "day", "days" -> ChronoUnit.DAYS;
      default -> throw notADuration(what);
    };
  }

  // The text stays out of the message: a mistyped separator can leave a secret in it.
  private static IllegalArgumentException notADuration(String what) {
    return new IllegalArgumentException(
        what + " must be a duration with a unit, such as 500ms, 10s, 1.5m or PT10S");
  }
}
