package io.dmutex.redis.internal.transport;

import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.driver.Results;
import java.util.concurrent.CompletableFuture;

/** Opens connections to one server, and asks it about itself on each. */
final class Greeter implements Connector.Dial<Greeter.Greeted> {
  /** An open connection, and what the server said on it. */
  record Greeted(Connection connection, ServerInfo server) implements Closer {
    @Override
    public void close() {
      connection.close();
    }
  }

  private final ClientContext context;
  private final Endpoint endpoint;

  /**
   * Whether a connection has ended in place of answering INFO. Some proxies hang up on a command
   * that they do not know, and a PING first tells them from a server that is down.
   */
  private volatile boolean pingsFirst;

  Greeter(ClientContext context, Endpoint endpoint) {
    this.context = context;
    this.endpoint = endpoint;
  }

  @Override
  public Greeted open(Runnable onClosed) {
    // The end of a connection that is replaced here must not be taken for its successor's.
    CompletableFuture<Void> ended = new CompletableFuture<>();
    Connection connection = context.driver().connect(endpoint, () -> ended.complete(null));
    boolean pinged = pingsFirst;
    if (pinged) {
      requireUsable(connection, ask(connection, "PING"));
    }
    CompletableFuture<Result> reply = connection.send(Command.of("INFO"));
    Result info = Results.await(reply, context.intervals().connectTimeout());
    if (reply.isDone() && isHangUp(info) && context.deployment().shape() == Shape.SINGLE) {
      connection.close();
      pingsFirst = true;
      return pinged ? greeted(context.driver().connect(endpoint, onClosed), "") : open(onClosed);
    }
    requireUsable(connection, info);
    String text = info.values().isEmpty() ? roleOf(connection) : Result.text(info.values().get(0));
    var unused = ended.thenRun(onClosed);
    return greeted(connection, text);
  }

  private static boolean isHangUp(Result result) {
    return result.failure() != null && result.failure().kind() == Kind.UNANSWERED;
  }

  /** A server may deny a command, or a proxy fail it in words of its own, and still serve locks. */
  private static void requireUsable(Connection connection, Result result) {
    RedisFailure failure = result.failure();
    if (failure == null || failure.is(RedisFailure.UNKNOWN)) {
      return;
    }
    if (failure.kind() != Kind.DENIED || failure.is("NOAUTH")) {
      connection.close();
      throw failure;
    }
  }

  /** Returns the one line of INFO that HELLO has too, which no ACL can deny. */
  private String roleOf(Connection connection) {
    Result hello = ask(connection, "HELLO");
    boolean replica = hello.values().stream().map(Result::text).anyMatch("replica"::equals);
    return replica ? "role:slave" : "";
  }

  private Result ask(Connection connection, String command) {
    return Results.await(
        connection.send(Command.of(command)), context.intervals().connectTimeout());
  }

  private Greeted greeted(Connection connection, String info) {
    return new Greeted(connection, ServerInfo.parse(endpoint.heading(), info));
  }
}
