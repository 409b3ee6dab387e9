package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds at most one line to a server, and opens one when asked. It never redials by itself. */
final class Dialer<T extends Line> {
  private static final long PAUSE_AFTER_FAILED_DIAL = MILLISECONDS.toNanos(50);

  /** Opens a line. Blocks, and throws {@link RedisFailure}. */
  interface Dial<T> {
    T open(Runnable onClosed);
  }

  private final Loop loop;
  private final long patience;
  private final Consumer<T> onOpen;
  private final Consumer<RedisFailure> onDown;

  /** Stands for the dial under way or the open line; news of an earlier one is ignored. */
  private @Nullable Object turn;

  private @Nullable T line;
  private @Nullable Future<?> timer;
  private long notBefore = System.nanoTime();
  private boolean closed;

  Dialer(Wiring wiring, Consumer<T> onOpen, Consumer<RedisFailure> onDown) {
    this.loop = wiring.loop();
    // A borrowed client's own time-outs may be a minute long.
    this.patience = 4 * wiring.pace().connectTimeout();
    this.onOpen = onOpen;
    this.onDown = onDown;
  }

  @Nullable T line() {
    return line;
  }

  /** Starts to open a line, unless there is one or one is on its way. */
  void need(Dial<T> dial) {
    if (turn != null || closed) {
      return;
    }
    Object thisTurn = new Object();
    turn = thisTurn;
    long pause = notBefore - System.nanoTime();
    if (pause > 0) {
      timer = loop.after(pause, () -> start(dial, thisTurn));
    } else {
      start(dial, thisTurn);
    }
  }

  /** Closes the line, or gives up the dial, and reports why. */
  void drop(RedisFailure why) {
    if (turn == null) {
      return;
    }
    turn = null;
    cancelTimer();
    if (line == null) {
      notBefore = System.nanoTime() + PAUSE_AFTER_FAILED_DIAL;
    } else {
      line.close();
      line = null;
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
        loop.after(
            patience,
            () -> failDial(thisTurn, RedisFailure.of(Kind.REFUSED, "connecting took too long")));
    loop.offload(
        () -> {
          try {
            T opened = dial.open(() -> loop.execute(() -> lose(thisTurn)));
            loop.execute(() -> adopt(thisTurn, opened));
          } catch (RedisFailure failure) {
            loop.execute(() -> failDial(thisTurn, failure));
          }
        });
  }

  private void adopt(Object thisTurn, T opened) {
    if (!thisTurn.equals(turn)) {
      opened.close();
      return;
    }
    cancelTimer();
    line = opened;
    onOpen.accept(opened);
  }

  private void failDial(Object thisTurn, RedisFailure failure) {
    if (thisTurn.equals(turn) && line == null) {
      drop(
          failure.kind() == Kind.UNANSWERED
              ? failure.between("", " (check the port, and whether it takes TLS)").as(Kind.REFUSED)
              : failure);
    }
  }

  /** During a dial, its own failure says more; if it succeeds, the first request finds out. */
  private void lose(Object thisTurn) {
    if (thisTurn.equals(turn) && line != null) {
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
