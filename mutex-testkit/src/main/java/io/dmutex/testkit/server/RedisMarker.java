package io.dmutex.testkit.server;

/**
 * Tells dmutex that a server is new. It would otherwise take an empty one for a server that may
 * have lost its data, and wait before the first grant. Only the default prefix is marked.
 */
final class RedisMarker {
  private static final String SCRIPT =
      """
      local tag = ''
      if ARGV[1] then
        local number = 0
        while redis.call('CLUSTER', 'KEYSLOT', number) ~= tonumber(ARGV[1]) do
          number = number + 1
        end
        tag = '\\255{' .. number .. '}'
      end
      local run = string.match(redis.call('INFO', 'server'), 'run_id:(%x+)')
      local marker = cjson.encode({ run = run, lua = tostring(redis.call) })
      return redis.call('ZADD', 'dmutex:' .. tag .. '\\255state', 0, '\\255' .. marker)
      """;

  private RedisMarker() {}

  /** Marks a server that has every key. */
  static void write(RedisServer server) {
    try {
      server.command("EVAL", SCRIPT, "0");
    } catch (Resp.ErrorReply e) {
      // It is a sentinel, a replica or a cluster's node, or has been configured to refuse.
    }
  }

  /** Marks a cluster's primary. */
  static void write(RedisServer primary, int highestSlot) {
    primary.command("EVAL", SCRIPT, "0", String.valueOf(highestSlot));
  }
}
