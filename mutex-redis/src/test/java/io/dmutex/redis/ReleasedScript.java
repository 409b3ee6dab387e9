package io.dmutex.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dmutex.internal.lease.Status;
import io.dmutex.redis.internal.script.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/**
 * The last release's script, from the git history, called for one lock as that release calls it.
 */
final class ReleasedScript {
  private static final String FOLDER =
      "294e8950cf2619dfc91611cbac31872a649d4d01"
          + ":mutex-redis/src/main/resources/io/dmutex/redis/internal/script/";
  private static final List<String> FILES =
      List.of("start", "shortcuts", "store", "queue", "redlock", "batch");
  private static final List<Status> STATUSES =
      List.of(Status.GONE, Status.GRANTED, Status.QUEUED, Status.BUSY, Status.DONE);

  /** An operation's status, with its token or ticket. */
  record Answer(Status status, long number) {}

  private final Jedis redis;
  private final Layout layout;
  private final String name;
  private final boolean redlock;
  private final byte[] digest;

  /** Skips the test if the checkout lacks the release. */
  ReleasedScript(Jedis redis, String prefix, String name, boolean redlock)
      throws InterruptedException {
    this.redis = redis;
    this.layout = Layout.plain(prefix);
    this.name = name;
    this.redlock = redlock;
    this.digest = redis.scriptLoad(source());
  }

  /** Runs an operation, whose name may end in a number, for the attempt with that id. */
  Answer run(String operation, String id) {
    boolean renews = operation.startsWith("renew");
    List<byte[]> keys = layout.keysOf(name).all();
    List<byte[]> arguments =
        Stream.of(
                "3600000",
                layout.channels(),
                "",
                redlock ? "redlock" : "",
                operation,
                renews ? id : "dmutex1 " + id + " OLD 1 host label")
            .map(text -> text.getBytes(UTF_8))
            .toList();
    Object reply = redis.evalsha(digest, renews ? keys.subList(0, 1) : keys, arguments);
    if (reply instanceof byte[] token) {
      // A shortcut has done it.
      Status status = operation.equals("leave") ? Status.DONE : Status.GRANTED;
      return new Answer(status, Long.parseLong(new String(token, UTF_8)));
    }
    List<?> values = (List<?>) reply;
    if (values.get(3) instanceof byte[] error) {
      throw new AssertionError(operation + " failed: " + new String(error, UTF_8));
    }
    return new Answer(STATUSES.get(((Long) values.get(2)).intValue()), (Long) values.get(3));
  }

  private static byte[] source() throws InterruptedException {
    List<String> command = new ArrayList<>(List.of("git", "show"));
    FILES.forEach(file -> command.add(FOLDER + file + ".lua"));
    byte[] source;
    try {
      Process git = new ProcessBuilder(command).redirectErrorStream(true).start();
      byte[] output = git.getInputStream().readAllBytes();
      source = git.waitFor() == 0 ? output : null;
    } catch (IOException noGit) {
      source = null;
    }
    assumeTrue(source != null, "the git history with the last release is not there");
    return source;
  }
}
