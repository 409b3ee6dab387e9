package io.dmutex.redis.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Status;
import io.dmutex.redis.internal.transport.Call;
import io.dmutex.redis.internal.transport.Reply;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's dealings with one store: one request at a time, repeated until it is answered, and
 * in the end the removal of whatever the attempt may have left there.
 */
final class Seat implements Call.Caller {
  /** What leaving found. */
  enum Departure {
    /** The store confirmed that nothing is left. */
    CLEARED,
    /** The same, and the attempt certainly did not have the lock there. */
    NOT_HELD,
    /** The store was not asked, or did not answer before everything had expired anyway. */
    UNCONFIRMED
  }

  /** Decides what to send, and hears the outcome. */
  interface Owner {
    /** Returns the request that suits the present state, if there is one. */
    @Nullable Call nextCall(Seat seat);

    void answered(Seat seat, Op op, Reply reply);

    /** The seat tries again by itself; {@code failures} counts those in a row. */
    void failed(Seat seat, RedisFailure failure, int failures);

    /** Returns the operation that releases or withdraws the attempt. */
    Op leaveOp();

    void left(Seat seat, Departure departure);
  }

  private enum Stage {
    STAYING,
    LEAVING,
    LEFT
  }

  final Store store;
  private final Owner owner;
  private Stage stage = Stage.STAYING;
  private @Nullable Call call;
  private @Nullable Future<?> alarm;
  private boolean wokenMeanwhile;
  private int failures;

  /** Whether the store may have a key or a queue entry of this attempt. */
  private boolean marked;

  private boolean leaveMayHaveRun;
  private long leaveDeadline;

  Seat(Store store, Owner owner) {
    this.store = store;
    this.owner = owner;
  }

  /** Sends the next request, now or once the one under way is done with. */
  void wake() {
    if (call != null) {
      wokenMeanwhile = true;
      return;
    }
    if (stage == Stage.LEFT || store.retries().contains(this)) {
      return;
    }
    wokenMeanwhile = false;
    if (stage == Stage.STAYING) {
      call = owner.nextCall(this);
    } else if (marked && leaveDeadline - System.nanoTime() > 0) {
      call = new Call(owner.leaveOp(), Call.Priority.URGENT, this);
    } else {
      finish(Departure.UNCONFIRMED);
    }
    if (call != null) {
      store.router().submit(call);
    }
  }

  /** Does the same, unless a request is under way. */
  void wakeIfIdle() {
    if (call == null) {
      wake();
    }
  }

  /** Follows up on the answer "queued", for whatever no hint will announce. */
  void lookAgainAfter(Reply queued) {
    if (store.inbox().beganAfter(queued.sentAt())) {
      wokenMeanwhile = true;
    } else if (queued.secondNumber() > 0) {
      wakeAfter(MILLISECONDS.toNanos(queued.secondNumber()));
    }
  }

  /** Sets an alarm, unless the heartbeat comes first. */
  void wakeAfter(long nanos) {
    cancelAlarm();
    if (nanos < store.wiring().pace().heartbeat() * 3 / 2) {
      alarm = store.wiring().loop().after(nanos, this::wakeIfIdle);
    }
  }

  void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
  }

  /** Removes what the attempt may have left, and then tells the owner. */
  void leave() {
    stage = Stage.LEAVING;
    leaveDeadline = System.nanoTime() + store.wiring().pace().lease();
    cancelAlarm();
    store.retries().remove(this);
    // A request that can create something must end first, or a redirection could reorder the two.
    if (call != null && (call.cancel() || !call.op().type().creates())) {
      call = null;
    }
    wake();
  }

  /** Leaves a seat that the attempt never took itself, but was handed. */
  void leaveUnasked() {
    marked = true;
    leave();
  }

  @Override
  public void answered(Call answered, Reply reply) {
    if (!answered.equals(call)) {
      return;
    }
    call = null;
    failures = 0;
    if (answered.op().type() == Op.Type.LEAVE) {
      boolean sure = !leaveMayHaveRun && !store.wiring().driver().mayRepeat();
      finish(reply.status() == Status.GONE && sure ? Departure.NOT_HELD : Departure.CLEARED);
      return;
    }
    marked |= reply.status() != Status.BUSY;
    if (stage == Stage.STAYING) {
      owner.answered(this, answered.op(), reply);
    }
    if (wokenMeanwhile) {
      wakeIfIdle();
    }
  }

  @Override
  public void failed(Call failed, RedisFailure failure) {
    if (!failed.equals(call)) {
      return;
    }
    call = null;
    // A denial may come from a command in the middle of the script.
    boolean mayHaveRun =
        failed.wasSent() && (failure.kind() == Kind.UNANSWERED || failure.kind() == Kind.DENIED);
    marked |= mayHaveRun;
    if (failed.op().type() == Op.Type.LEAVE) {
      leaveMayHaveRun |= mayHaveRun;
      marked &= failure.kind() != Kind.DENIED;
    }
    failures++;
    if (stage == Stage.STAYING) {
      owner.failed(this, failure, failures);
    }
    // Most first failures are a connection that has closed, and a new one cures them.
    if (failures == 1 || (stage == Stage.LEAVING && !marked)) {
      wakeIfIdle();
    } else if (call == null && stage != Stage.LEFT) {
      store.retries().add(this);
    }
  }

  private void finish(Departure departure) {
    stage = Stage.LEFT;
    owner.left(this, departure);
  }
}
