package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreState;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Marker;
import io.dmutex.spi.RestartWaitException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the script said to one operation. The operation's file says what the two values mean.
 *
 * @param sentAt a time before the server can have run it
 * @param marker the server's, as it held for this run
 */
public record Answer(
    Status status, Object first, Object second, long sentAt, ServerInfo server, Marker marker)
    implements StoreState {
  /** Returns the answer as the lease driver takes it. */
  public Reply toReply() {
    List<?> details = second instanceof List<?> both ? both : List.of(second);
    long pollAfter = MILLISECONDS.toNanos((Long) details.get(0));
    String behind = details.size() > 1 ? Result.text(details.get(1)) : "";
    return new Reply(status, (Long) first, pollAfter, behind, sentAt, this);
  }

  @Override
  public @Nullable RestartWaitException restartWait() {
    long left = marker.doubt().waitLeft();
    return left > 0 ? marker.doubt().explain(server.heading(), left) : null;
  }

  @Override
  public long fencingToken(long drawn) {
    return marker.floor().under(drawn);
  }
}
