package io.dmutex.redis.internal.script;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.redis.internal.driver.Result;
import io.dmutex.spi.RestartWaitException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * What a server's marker said when the script last reviewed it; see {@code lib/marker.lua}. Times
 * are {@link System#nanoTime()} values, each rounded to the safe side.
 *
 * @param text the marker as stored, which the client shows with every request
 * @param server how the script knows the process that had it
 * @param readAt a time before the review
 * @param settled whether the server was granting, and all its waiters knew the token floor
 */
@SuppressWarnings("ArrayRecordComponent") // The text is only ever sent back.
public record Marker(
    byte[] text,
    byte[] server,
    long readAt,
    boolean settled,
    Doubt doubt,
    Floor floor,
    List<Lease> leases) {
  /** Stands in until the first review. */
  public static final Marker NONE =
      new Marker(
          new byte[0],
          new byte[0],
          System.nanoTime(),
          false,
          new Doubt("", "", System.nanoTime(), System.nanoTime()),
          new Floor(0, 0, 0),
          List.of());

  /**
   * The last time that the server could not vouch for its memory.
   *
   * @param id differs from one doubt to the next
   * @param since until when a forgotten hold may have been renewed
   * @param waitEnds when the server grants again
   */
  public record Doubt(String id, String why, long since, long waitEnds) {
    /** Returns the nanoseconds until the server grants again; not positive if it does. */
    public long waitLeft() {
      return waitEnds - System.nanoTime();
    }

    /**
     * Explains a wait.
     *
     * @param heading starts a message about the server
     */
    public RestartWaitException explain(String heading, long nanosLeft) {
      String reason =
          switch (why) {
            case "restarted" -> "it has restarted";
            case "promoted" -> "it has taken over from another primary, or restarted";
            default -> "it is new, or has restarted without data or been flushed";
          };
      return new RestartWaitException(heading + reason, Duration.ofNanos(Math.max(0, nanosLeft)));
    }
  }

  /**
   * The highest token floor of any client. Stored tokens are without it.
   *
   * @param from the first stored token that was granted under it
   * @param below the floor before that
   */
  public record Floor(long height, long from, long below) {
    /** Returns the fencing token for a stored one. */
    public long under(long stored) {
      return stored + (stored >= from ? height : below);
    }
  }

  /** A lease that some client has been using since that time. */
  public record Lease(long nanos, long since) {}

  /** Reads what the script reports after a review. */
  public static Marker read(List<?> news, long sentAt, long receivedAt) {
    Iterator<?> next = news.iterator();
    byte[] text = (byte[]) next.next();
    byte[] server = (byte[]) next.next();
    String id = Result.text(next.next());
    String why = Result.text(next.next());
    long since = receivedAt - nanos(next);
    long waitLeft = nanos(next);
    boolean settled = nanos(next) == 0 && waitLeft == 0;
    Floor floor = new Floor(number(next), number(next), number(next));
    List<Lease> leases = new ArrayList<>();
    for (Iterator<?> pairs = ((List<?>) next.next()).iterator(); pairs.hasNext(); ) {
      leases.add(new Lease(nanos(pairs), sentAt - nanos(pairs)));
    }
    Doubt doubt = new Doubt(id, why, since, receivedAt + waitLeft);
    return new Marker(text, server, sentAt, settled, doubt, floor, List.copyOf(leases));
  }

  /** Tells whether a script has reported this one. */
  public boolean isKnown() {
    return text.length > 0;
  }

  private static long nanos(Iterator<?> values) {
    return MILLISECONDS.toNanos((Long) values.next());
  }

  private static long number(Iterator<?> values) {
    return Long.parseLong(Result.text(values.next()));
  }
}
