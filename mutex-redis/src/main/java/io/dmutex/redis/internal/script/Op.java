package io.dmutex.redis.internal.script;

import java.util.List;
import java.util.Locale;

/**
 * One operation of the script: its keys, and its two arguments.
 *
 * @param second a whole number, or empty
 */
public record Op(Type type, List<byte[]> keys, int slot, String first, String second) {
  /** The operations, each a function of the same name in the Lua files. */
  public enum Type {
    TRY,
    WAIT,
    CHECK,
    RENEW,
    LEAVE,
    VOTE,
    SEAL,
    ADOPT,
    EVICT,
    INSPECT,
    SCAN,
    ECHO,
    PING;

    private final String luaName = name().toLowerCase(Locale.ROOT);

    String luaName() {
      return luaName;
    }

    /** Tells whether it can put a key or a queue entry where the attempt had none. */
    public boolean creates() {
      return this == TRY || this == WAIT || this == VOTE || this == ADOPT;
    }
  }

  /** Returns an operation on a lock and its queue. */
  public static Op on(Keys keys, Type type, String first, String second) {
    return new Op(type, keys.all(), keys.slot(), first, second);
  }

  /** Returns the renewal of a hold. */
  public static Op renew(Keys keys, String id, long token) {
    return new Op(Type.RENEW, keys.all().subList(0, 1), keys.slot(), id, Long.toString(token));
  }

  /** Returns one step of a scan, on the server that has the slot. */
  public static Op scan(Layout layout, int slot, String cursor, String namePrefix) {
    String argument = cursor + " " + layout.patternFor(namePrefix);
    return new Op(Type.SCAN, List.of(), slot, argument, layout.tagOf(slot));
  }

  /** Returns an operation that does nothing, on the server that has the slot. */
  public static Op ping(Layout layout, int slot) {
    return new Op(Type.PING, List.of(), slot, "", layout.tagOf(slot));
  }

  /** Returns a message to the client's own channel, from the server that has the slot. */
  public static Op echo(Layout layout, int slot, String client) {
    return new Op(Type.ECHO, List.of(), slot, client, layout.tagOf(slot));
  }
}
