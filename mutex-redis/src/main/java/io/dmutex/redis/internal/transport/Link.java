package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.driver.Results;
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
public final class Link {
  private final Wiring wiring;
  private final Endpoint endpoint;
  private final Dialer<Greeted> dialer;
  private final Set<Exchange> unanswered = new LinkedHashSet<>();
  private List<Consumer<@Nullable RedisFailure>> awaitingOpen = new ArrayList<>();
  private boolean watching;

  /** When the server last answered, or last owed nothing. */
  private volatile long heardAt;

  /** Creates a link that is not yet open. */
  public Link(Wiring wiring, Endpoint endpoint) {
    this.wiring = wiring;
    this.endpoint = endpoint;
    dialer = new Dialer<>(wiring, this::opened, this::down);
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
    dialer.close(RedisFailure.of(Kind.UNANSWERED, "the connection was given up"));
  }

  /** Returns what the server said on this connection, or null while there is none. */
  @Nullable ServerInfo server() {
    Greeted line = dialer.line();
    return line == null ? null : line.server();
  }

  /** Calls back with null once the link is open, or with the reason why it did not open. */
  void whenOpen(Consumer<@Nullable RedisFailure> then) {
    if (dialer.line() != null) {
      then.accept(null);
    } else {
      awaitingOpen.add(then);
      dialer.need(this::connect);
    }
  }

  /** Pipelines commands on the open link, and calls back with all their results. */
  void send(List<Command> commands, Consumer<List<Result>> done) {
    Connection connection = Objects.requireNonNull(dialer.line()).connection();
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
    if (dialer.line() != null) {
      dialer.drop(why);
    }
  }

  private Greeted connect(Runnable onClosed) {
    Connection connection = wiring.driver().connect(endpoint, onClosed);
    Result info =
        Results.await(connection.send(Command.of("INFO")), wiring.pace().connectTimeout());
    RedisFailure failure = info.failure();
    // A server may deny INFO and still serve locks.
    if (failure != null && (failure.kind() != Kind.DENIED || failure.is("NOAUTH"))) {
      connection.close();
      throw failure;
    }
    String text = info.values().isEmpty() ? "" : Result.text(info.values().get(0));
    return new Greeted(connection, ServerInfo.parse(heading(), text, System.nanoTime()));
  }

  private void opened(Greeted line) {
    wiring.onGreeting().accept(line.server());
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
    long timeout = wiring.pace().replyTimeout();
    long left = heardAt + timeout - System.nanoTime();
    if (left > 0) {
      wiring.loop().after(left, this::watch);
    } else {
      watching = false;
      dialer.drop(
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
        dialer.drop(failure);
        return;
      }
      if (failure != null) {
        exchange.results[i] = Result.failed(failure.between(heading(), ""));
      }
    }
    unanswered.remove(exchange);
    exchange.done.accept(Arrays.asList(exchange.results));
  }

  private record Greeted(Connection connection, ServerInfo server) implements Line {
    @Override
    public void close() {
      connection.close();
    }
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
        wiring.loop().execute(() -> finish(this));
      }
    }
  }
}
