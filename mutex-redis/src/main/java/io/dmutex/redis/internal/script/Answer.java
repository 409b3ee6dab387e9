package io.dmutex.redis.internal.script;

import io.dmutex.redis.internal.driver.Result;
import java.util.List;

/** What the script said to one operation. {@link Status} tells what the two values mean. */
public record Answer(Status status, Object first, Object second) {
  private static final int HEADER = 2;
  private static final int VALUES_PER_OP = 3;
  private static final Long NOTHING = 0L;

  /**
   * Picks an operation's answer out of a run's reply. That begins with the token of the operations
   * that simply took or freed their lock. Unless all did, their number follows, and then three
   * values for each of the others.
   *
   * @param index the operation's place in the run
   */
  public static Answer of(List<?> reply, int index, Op op) {
    int quick = reply.size() == 1 ? Integer.MAX_VALUE : ((Long) reply.get(1)).intValue();
    if (index >= quick) {
      int at = HEADER + (index - quick) * VALUES_PER_OP;
      return new Answer(Status.of(reply.get(at)), reply.get(at + 1), reply.get(at + 2));
    }
    return op.type() == Op.Type.LEAVE
        ? new Answer(Status.DONE, NOTHING, NOTHING)
        : new Answer(Status.GRANTED, Long.parseLong(Result.text(reply.get(0))), NOTHING);
  }
}
