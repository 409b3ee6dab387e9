package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.lease.Backoff;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.RedisFailure;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds at most one connection to a server, and opens one when asked. It never redials by itself.
 */
final class Connector<T extends Closer> {
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(50);

  /** An emptied server may grant after a second, and must have heard of its marker by then. */
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(400);

  /** Opens a connection. Blocks, and throws {@link RedisFailure}. */
  interface Dial<T> {
    T open(Runnable onClosed);
  }

  private final Scheduler scheduler;
  private final Executor connecting;
  private final long timeout;
  private final Backoff backoff;
  private final Consumer<T> onOpen;
  private final Consumer<RedisFailure> onDown;

  /** Stands for the dial under way or the open connection; news of an earlier one is ignored. */
  private @Nullable Object turn;

  private @Nullable T current;
  private @Nullable Future<?> timer;
  private long notBefore = System.nanoTime();
  private boolean closed;

  Connector(ClientContext context, Consumer<T> onOpen, Consumer<RedisFailure> onDown) {
    this.scheduler = context.scheduler();
    this.connecting = context.connecting();
    // A borrowed client's own time-outs may be a minute long.
    this.timeout = 4 * context.intervals().connectTimeout();
    // A hold must have time to be renewed after the pause.
    backoff = new Backoff(FIRST_PAUSE, Math.min(LONGEST_PAUSE, context.intervals().lease() / 16));
    this.onOpen = onOpen;
    this.onDown = onDown;
  }

  @Nullable T current() {
    return current;
  }

  /** Starts to open a connection, unless there is one or one is on its way. */
  void need(Dial<T> dial) {
    if (turn != null || closed) {
      return;
    }
    Object thisTurn = new Object();
    turn = thisTurn;
    long pause = notBefore - System.nanoTime();
    if (pause > 0) {
      timer = scheduler.after(pause, () -> start(dial, thisTurn));
    } else {
      start(dial, thisTurn);
    }
  }

  /** Closes the connection, or gives up the dial, and reports why. */
  void drop(RedisFailure why) {
    end(why, /* failed= */ current == null);
  }

  /** Does the same for a connection that has proved useless, as the next one may well be. */
  void reject(RedisFailure why) {
    end(why, /* failed= */ true);
  }

  private void end(RedisFailure why, boolean failed) {
    if (turn == null) {
      return;
    }
    turn = null;
    cancelTimer();
    if (failed) {
      notBefore = System.nanoTime() + backoff.next();
    } else {
      backoff.reset();
    }
    if (current != null) {
      current.close();
      current = null;
    }
    onDown.accept(why);
  }

  void close(RedisFailure why) {
    closed = true;
    drop(why);
  }

  private void start(Dial<T> dial, Object thisTurn) {
    if (!thisTurn.equals(turn)) {
      return;
    }
    timer =
        scheduler.after(
            timeout,
            () -> failDial(thisTurn, RedisFailure.of(Kind.REFUSED, "connecting took too long")));
    connecting.execute(
        () -> {
          try {
            CompletableFuture<Void> ended = new CompletableFuture<>();
            T opened = dial.open(() -> ended.complete(null));
            scheduler.execute(() -> adopt(thisTurn, opened));
            // An end counts only now: during a dial, the dial's own failure says more.
            var unused = ended.thenRun(() -> scheduler.execute(() -> lose(thisTurn)));
          } catch (RedisFailure failure) {
            scheduler.execute(() -> failDial(thisTurn, failure));
          }
        });
  }

  private void adopt(Object thisTurn, T opened) {
    if (!thisTurn.equals(turn)) {
      opened.close();
      return;
    }
    cancelTimer();
    current = opened;
    onOpen.accept(opened);
  }

  private void failDial(Object thisTurn, RedisFailure failure) {
    if (thisTurn.equals(turn) && current == null) {
      drop(
          failure.kind() == Kind.UNANSWERED
              ? failure.between("", " (check the port, and whether it takes TLS)").as(Kind.REFUSED)
              : failure);
    }
  }

  private void lose(Object thisTurn) {
    if (thisTurn.equals(turn)) {
      drop(RedisFailure.of(Kind.UNANSWERED, "the connection was closed"));
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }
}
