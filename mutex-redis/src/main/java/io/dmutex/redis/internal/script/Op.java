package io.dmutex.redis.internal.script;

import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.spi.LockRequest;
import java.util.List;

/**
 * One operation of the script, as its file in {@code ops} describes it.
 *
 * @param keys the lock, queue and deadlines, or as many of them as it uses; then the counter
 * @param slot their hash slot in a cluster, and otherwise 0
 * @param number a whole number, or empty; for a pass, the token and the id of the hold before
 * @param minimum the milliseconds that are left of a minimum hold, or empty
 */
public record Op(
    String name, List<byte[]> keys, int slot, String text, String number, String minimum) {
  private Op(String name, List<byte[]> keys, int slot, String text, String number) {
    this(name, keys, slot, text, number, "");
  }

  /** Returns an operation of the lease driver's, or of Redlock's. */
  public static Op of(StoreRequest request, Layout layout, String client) {
    LockRequest lock = request.lock();
    Keys keys = layout.keysOf(lock.name());
    String name = request.operation().name();
    String number =
        request.number() + (request.passedFrom().isEmpty() ? "" : " " + request.passedFrom());
    long left = request.minHoldLeftMillis();
    String minimum = left == 0 ? "" : Long.toString(left);
    return request.operation().equals(Operation.RENEW)
        ? new Op(name, keys.all().subList(0, 1), keys.slot(), lock.id(), number, minimum)
        : new Op(name, keys.all(), keys.slot(), Values.entry(lock, client), number, minimum);
  }

  /** Returns the look at about so many of a lock's holders, from that stored token on. */
  public static Op inspect(Keys keys, long fromToken, int size) {
    return new Op(
        "inspect", keys.all(), keys.slot(), Long.toString(fromToken), Integer.toString(size));
  }

  /** Returns the look at a lock's first waiters. */
  public static Op waiters(Keys keys, int limit) {
    return new Op("waiters", keys.all(), keys.slot(), "", Integer.toString(limit));
  }

  /** Returns the breaking of a hold. */
  public static Op revoke(Keys keys, String holdId) {
    return new Op("revoke", keys.all(), keys.slot(), holdId, "");
  }

  /** Returns one step of a scan, on the server that has the slot. */
  public static Op scan(Layout layout, int slot, String cursor, String namePrefix) {
    return new Op("scan", List.of(), slot, layout.patternFor(namePrefix), cursor);
  }

  /** Returns an operation that only reviews the marker, on the server that has the slot. */
  public static Op ping(int slot) {
    return new Op("ping", List.of(), slot, "", "");
  }

  /** Returns a message to the client's own channel, from the server that has the slot. */
  public static Op echo(int slot, String client) {
    return new Op("echo", List.of(), slot, client, "");
  }
}
