package io.dmutex.internal.lease.sim;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.Hint;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.LeaseStore;
import io.dmutex.internal.lease.Pending;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.internal.lease.StoreState;
import io.dmutex.spi.RestartWaitException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One client's way to the server, over a network that delays, reorders and loses messages. */
final class SimulatedStore implements LeaseStore {
  private final Timeline time;
  private final Random random;
  private final SimulatedServer server;
  private final SimulatedProcess process;
  private final Intervals intervals;

  /** The server knows its client by this. */
  private final Consumer<Hint> hints = this::hint;

  private Listener listener;
  private boolean subscribed = true;
  private long subscribedAt;

  /** The share of messages that are lost, and of those that come far too late. */
  double loss;

  /** Until when nothing gets through. */
  long cutUntil;

  SimulatedStore(
      Timeline time,
      Random random,
      SimulatedServer server,
      SimulatedProcess process,
      Intervals intervals) {
    this.time = time;
    this.random = random;
    this.server = server;
    this.process = process;
    this.intervals = intervals;
    subscribedAt = process.now();
  }

  void setSubscribed(boolean nowSubscribed) {
    process.execute(
        () -> {
          subscribed = nowSubscribed;
          subscribedAt = process.now();
          listener.subscriptionChanged();
        });
  }

  /** Passes on the news that the server has forgotten, unless the network loses it. */
  void announceLoss() {
    toClient(() -> listener.mayHaveForgotten());
  }

  @Override
  public void start(Listener newListener) {
    listener = newListener;
  }

  @Override
  public Pending send(StoreRequest request, Callback<Reply> callback) {
    long sentAt = process.now();
    StoreFailure silence = new StoreFailure(StoreFailure.Kind.UNANSWERED, "no answer");
    AtomicBoolean ended = new AtomicBoolean();
    process.after(
        intervals.replyTimeout(),
        () -> {
          if (!ended.getAndSet(true)) {
            callback.failed(silence, /* mayHaveRun= */ true);
          }
        });
    transmit(
        () -> {
          SimulatedServer.Answer answer = server.run(request, hints);
          toClient(
              () -> {
                if (!ended.getAndSet(true)) {
                  State state = new State(process, process.now() + answer.waitLeft());
                  callback.answered(
                      new Reply(
                          answer.status(),
                          answer.number(),
                          answer.pollAfter(),
                          answer.behind(),
                          sentAt,
                          state));
                }
              });
        });
    return () -> false;
  }

  @Override
  public boolean isSubscribed() {
    return subscribed;
  }

  @Override
  public boolean subscribedAfter(long moment) {
    return subscribed && subscribedAt - moment > 0;
  }

  @Override
  public void heartbeat() {}

  @Override
  public void close() {}

  private void hint(Hint hint) {
    if (subscribed) {
      toClient(() -> listener.hinted(hint));
    }
  }

  private void toClient(Runnable arrival) {
    transmit(() -> process.execute(arrival));
  }

  private void transmit(Runnable arrival) {
    if (time.now() >= cutUntil && random.nextDouble() >= loss) {
      boolean late = random.nextDouble() < loss;
      time.after(random.nextLong(late ? 2 * intervals.lease() : intervals.lease() / 200), arrival);
    }
  }

  private record State(Clock clock, long waitEnds) implements StoreState {
    @Override
    public RestartWaitException restartWait() {
      long left = waitEnds - clock.now();
      return left > 0 ? new RestartWaitException("it forgot", Duration.ofNanos(left), clock) : null;
    }

    @Override
    public long fencingToken(long drawn) {
      return drawn;
    }
  }
}
