package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.transport.Greeter.Greeted;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one server, opened on demand and dropped when it falls silent. Every command that
 * is sent gets exactly one result.
 */
public final class ServerConnection {
  private final ClientContext context;
  private final Endpoint endpoint;
  private final Greeter greeter;
  private final Connector<Greeted> connector;
  private final Set<Exchange> unanswered = new LinkedHashSet<>();
  private List<Consumer<@Nullable RedisFailure>> awaitingOpen = new ArrayList<>();
  private boolean watching;

  /** When the server last answered, or last owed nothing. */
  private volatile long heardAt;

  /** Creates a connection that is not yet open. */
  public ServerConnection(ClientContext context, Endpoint endpoint) {
    this.context = context;
    this.endpoint = endpoint;
    greeter = new Greeter(context, endpoint);
    connector = new Connector<>(context, this::opened, this::down);
  }

  /** Sends commands, connecting first if need be. */
  public void ask(List<Command> commands, Consumer<List<Result>> done) {
    whenOpen(
        failure -> {
          if (failure == null) {
            send(commands, done);
          } else {
            done.accept(Collections.nCopies(commands.size(), Result.failed(failure)));
          }
        });
  }

  /** Returns the words that start a message about this server. */
  public String heading() {
    return endpoint.heading();
  }

  /** Fails whatever is under way, and connects no more. */
  public void close() {
    connector.close(RedisFailure.of(Kind.UNANSWERED, "the connection was given up"));
  }

  /** Returns what the server said on this connection, or null while there is none. */
  @Nullable ServerInfo server() {
    Greeted greeted = connector.current();
    return greeted == null ? null : greeted.server();
  }

  /** Calls back with null once the connection is open, or with the reason why it did not open. */
  void whenOpen(Consumer<@Nullable RedisFailure> then) {
    if (connector.current() != null) {
      then.accept(null);
    } else {
      awaitingOpen.add(then);
      connector.need(greeter);
    }
  }

  /** Pipelines commands on the open connection, and calls back with all their results. */
  void send(List<Command> commands, Consumer<List<Result>> done) {
    Connection connection = Objects.requireNonNull(connector.current()).connection();
    if (unanswered.isEmpty()) {
      heardAt = System.nanoTime();
    }
    Exchange exchange = new Exchange(commands.size(), done);
    unanswered.add(exchange);
    for (int i = 0; i < commands.size(); i++) {
      int index = i;
      connection.send(commands.get(i)).thenAccept(result -> exchange.record(index, result));
    }
    if (!watching) {
      watch();
    }
  }

  /** Drops an open connection, so that the next one resolves the host and logs in anew. */
  void retire(RedisFailure why) {
    if (connector.current() != null) {
      connector.reject(why);
    }
  }

  private void opened(Greeted greeted) {
    context.onGreeting().accept(greeted.server());
    tellAwaiting(null);
  }

  private void down(RedisFailure why) {
    RedisFailure failure = why.between(heading(), "");
    // Those who retry from a callback below wait for the next connection, not for this one.
    List<Exchange> broken = List.copyOf(unanswered);
    unanswered.clear();
    tellAwaiting(failure);
    Result unknown = Result.failed(failure.as(Kind.UNANSWERED));
    for (Exchange exchange : broken) {
      exchange.done.accept(Collections.nCopies(exchange.results.length, unknown));
    }
  }

  private void tellAwaiting(@Nullable RedisFailure failure) {
    List<Consumer<@Nullable RedisFailure>> told = awaitingOpen;
    awaitingOpen = new ArrayList<>();
    told.forEach(then -> then.accept(failure));
  }

  private void watch() {
    watching = !unanswered.isEmpty();
    if (!watching) {
      return;
    }
    long timeout = context.intervals().replyTimeout();
    long left = heardAt + timeout - System.nanoTime();
    if (left > 0) {
      context.scheduler().after(left, this::watch);
    } else {
      watching = false;
      connector.drop(
          RedisFailure.of(Kind.UNANSWERED, "no answer in " + NANOSECONDS.toMillis(timeout) + "ms"));
    }
  }

  private void finish(Exchange exchange) {
    if (!unanswered.contains(exchange)) {
      return;
    }
    for (int i = 0; i < exchange.results.length; i++) {
      RedisFailure failure = exchange.results[i].failure();
      if (failure != null && failure.kind() == Kind.UNANSWERED) {
        connector.drop(failure);
        return;
      }
      if (failure != null) {
        exchange.results[i] = Result.failed(failure.between(heading(), ""));
      }
    }
    unanswered.remove(exchange);
    exchange.done.accept(Arrays.asList(exchange.results));
  }

  /** Commands that were sent together. */
  private final class Exchange {
    final Result[] results;
    final Consumer<List<Result>> done;
    final AtomicInteger missing;

    Exchange(int size, Consumer<List<Result>> done) {
      this.results = new Result[size];
      this.done = done;
      this.missing = new AtomicInteger(size);
    }

    /** Runs on the driver's thread. */
    void record(int index, Result result) {
      heardAt = System.nanoTime();
      results[index] = result;
      if (missing.decrementAndGet() == 0) {
        context.scheduler().execute(() -> finish(this));
      }
    }
  }
}
