package io.dmutex.redis.internal.lock;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Hint;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Call;
import io.dmutex.redis.internal.transport.Call.Priority;
import io.dmutex.redis.internal.transport.Reply;
import io.dmutex.spi.Attempt;
import org.jspecify.annotations.Nullable;

/** An attempt on one store: it takes a free lock, or queues until a release hands it over. */
final class QueueContender extends Contender {
  private enum State {
    ASKING,
    QUEUED,
    /** The store has granted the lock, but a renewal or the replicas must confirm that first. */
    WON,
    HELD,
    OVER
  }

  private final Seat seat;
  private State state = State.ASKING;
  private long ticket;
  private long token;

  /** When the last request was sent that pushed this ticket's deadline, or the key's, forward. */
  private long confirmedAt;

  /** A grant that came before the reply which names its ticket; they use two connections. */
  private @Nullable Hint early;

  QueueContender(Attempt attempt, Roster roster, Store store) {
    super(attempt, roster, store.wiring());
    seat = new Seat(store, this);
  }

  @Override
  void start() {
    seat.wake();
  }

  @Override
  void beat(long now) {
    if (isDue(confirmedAt, now)) {
      seat.wakeIfIdle();
    }
  }

  @Override
  void poll(Store store) {
    seat.wake();
  }

  @Override
  void hinted(Store store, Hint hint) {
    boolean grant = hint.token() > 0;
    if (grant && state == State.QUEUED && hint.ticket() == ticket) {
      win(hint.token());
    } else if (grant && state == State.ASKING) {
      early = hint;
    } else if (!grant || state == State.QUEUED) {
      seat.wake();
    }
  }

  @Override
  void leave() {
    state = State.OVER;
    seat.leave();
  }

  @Override
  public @Nullable Call nextCall(Seat unused) {
    return switch (state) {
      case ASKING -> call(op(attempt.waits() ? Op.Type.WAIT : Op.Type.TRY, ""), Priority.URGENT);
      case QUEUED -> call(op(Op.Type.CHECK, ""), Priority.ROUTINE);
      case WON -> call(renewal(token), needsReplicas() ? Priority.REPLICATED : Priority.URGENT);
      case HELD -> call(renewal(token), Priority.ROUTINE);
      case OVER -> null;
    };
  }

  @Override
  public void answered(Seat unused, Op op, Reply reply) {
    boolean waiting = state == State.ASKING || state == State.QUEUED;
    switch (reply.status()) {
      case QUEUED -> {
        if (waiting) {
          queue(reply);
        }
      }
      case GRANTED -> {
        if (waiting) {
          confirmedAt = reply.sentAt();
          win(reply.firstNumber());
        }
      }
      case DONE -> {
        confirmedAt = reply.sentAt();
        hold();
      }
      case BUSY -> {
        state = State.OVER;
        attempt.busy();
      }
      case GONE, FAILED -> {
        state = State.OVER;
        attempt.lost("its key in Redis expired, or was broken, deleted or lost");
      }
    }
  }

  @Override
  public void failed(Seat unused, RedisFailure failure, int failures) {
    if (state != State.HELD && failure.isFinal(attempt.waits(), failures)) {
      state = State.OVER;
      attempt.refused(failure);
    } else {
      attempt.unreachable(failure);
    }
  }

  @Override
  public void left(Seat unused, Seat.Departure departure) {
    ended(token > 0 && departure == Seat.Departure.NOT_HELD ? Ending.WAS_LOST : Ending.ENDED);
  }

  private void queue(Reply reply) {
    state = State.QUEUED;
    ticket = reply.firstNumber();
    confirmedAt = reply.sentAt();
    Hint hint = early;
    early = null;
    if (hint != null && hint.ticket() == ticket) {
      win(hint.token());
      return;
    }
    roster.markWaiting(this);
    seat.lookAgainAfter(reply);
    attempt.confirmed(validUntil());
  }

  /** A key that was handed over expires with the queue entry, so the same bound holds for it. */
  private void win(long granted) {
    state = State.WON;
    token = granted;
    roster.markNotWaiting(this);
    seat.cancelAlarm();
    if (needsReplicas()) {
      attempt.unreachable(
          RedisFailure.of(
              RedisFailure.Kind.POSTPONED, "the replicas have not acknowledged the grant"));
      seat.wake();
    } else if (validUntil() - System.nanoTime() < pace.lease() * 3 / 8
        || seat.store.inbox().beganAfter(confirmedAt)) {
      // The grant is nearly over, or may be from a new primary that missed the last heartbeat.
      seat.wake();
    } else {
      hold();
    }
  }

  private void hold() {
    if (state == State.WON) {
      state = State.HELD;
      attempt.granted(token, validUntil());
    } else {
      attempt.confirmed(validUntil());
    }
  }

  private long validUntil() {
    return confirmedAt + pace.validity();
  }

  private boolean needsReplicas() {
    return wiring.settings().replicas() > 0;
  }

  private Call call(Op op, Priority priority) {
    return new Call(op, priority, seat);
  }
}
