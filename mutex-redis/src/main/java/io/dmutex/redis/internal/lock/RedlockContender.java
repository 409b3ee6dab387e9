package io.dmutex.redis.internal.lock;

import static io.dmutex.redis.internal.lock.Ballot.Mark.ABSENT;
import static io.dmutex.redis.internal.lock.Ballot.Mark.BUSY;
import static io.dmutex.redis.internal.lock.Ballot.Mark.OPEN;
import static io.dmutex.redis.internal.lock.Ballot.Mark.QUEUED;
import static io.dmutex.redis.internal.lock.Ballot.Mark.REFUSED;
import static io.dmutex.redis.internal.lock.Ballot.Mark.SEALED;
import static io.dmutex.redis.internal.lock.Ballot.Mark.UNSEALED;
import static io.dmutex.redis.internal.lock.Ballot.Mark.VOTED;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.script.Hint;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Status;
import io.dmutex.redis.internal.transport.Call;
import io.dmutex.redis.internal.transport.Call.Priority;
import io.dmutex.redis.internal.transport.Reply;
import io.dmutex.spi.Attempt;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * An attempt on independent servers. It collects votes from a majority, seals them with a token
 * above all of theirs, and holds the lock for as long as a majority renews the seal.
 */
final class RedlockContender extends Contender {
  private enum State {
    VOTING,
    SEALING,
    HELD,
    OVER
  }

  private final List<Seat> seats;
  private final Ballot ballot;
  private final Departures departures;

  /** Orders waiters the same way on every server; empty for an attempt that does not wait. */
  private final String ticket;

  private State state = State.VOTING;
  private long token;
  private @Nullable Future<?> sealTimer;
  private boolean sealIsLate;
  private boolean hasPlace;
  private long roundBeganAt;

  /** Set only when a majority has confirmed this round, or adoption could undo a break. */
  private boolean mayAdopt;

  RedlockContender(Attempt attempt, Roster roster, List<Store> stores, long ticket) {
    super(attempt, roster, stores.get(0).wiring());
    this.seats = stores.stream().map(store -> new Seat(store, this)).toList();
    this.ballot = new Ballot(stores.size());
    this.departures = new Departures(stores.size(), ballot.majority());
    this.ticket = attempt.waits() ? Long.toString(ticket) : "";
  }

  @Override
  void start() {
    roundBeganAt = System.nanoTime();
    seats.forEach(Seat::wake);
  }

  @Override
  void beat(long now) {
    if (!isDue(roundBeganAt, now) || state == State.SEALING) {
      return;
    }
    roundBeganAt = now;
    mayAdopt = false;
    ballot.replace(UNSEALED, OPEN);
    seats.forEach(Seat::wakeIfIdle);
  }

  @Override
  void poll(Store store) {
    seats.get(store.index()).wake();
  }

  @Override
  void hinted(Store store, Hint hint) {
    if (attempt.waits() || state == State.HELD) {
      poll(store);
    }
  }

  @Override
  void leave() {
    state = State.OVER;
    roster.countLeaving(1);
    seats.forEach(Seat::leave);
  }

  @Override
  public @Nullable Call nextCall(Seat seat) {
    int server = seat.store.index();
    Ballot.Mark mark = ballot.markOf(server);
    if (state == State.VOTING) {
      // Asking again gives the vote up if an earlier waiter has come.
      ballot.set(server, mark == VOTED ? OPEN : mark);
      return new Call(op(Op.Type.VOTE, ticket), Priority.URGENT, seat);
    }
    if (state == State.SEALING && mark == VOTED) {
      return new Call(op(Op.Type.SEAL, Long.toString(token)), Priority.URGENT, seat);
    }
    if (state == State.SEALING && sealIsLate && mark != SEALED && mark != UNSEALED) {
      return new Call(op(Op.Type.VOTE, ticket), Priority.URGENT, seat);
    }
    if (state == State.HELD && mark == SEALED) {
      return new Call(renewal(token), Priority.ROUTINE, seat);
    }
    if (state == State.HELD && mayAdopt && mark != UNSEALED) {
      return new Call(op(Op.Type.ADOPT, Long.toString(token)), Priority.ROUTINE, seat);
    }
    return null;
  }

  @Override
  public void answered(Seat seat, Op op, Reply reply) {
    if (op.type() == Op.Type.VOTE) {
      if (state == State.VOTING) {
        Scrutineer.record(ballot, seat, reply, attempt.waits());
        countVotes();
      } else if (state == State.SEALING && sealIsLate) {
        Scrutineer.record(ballot, seat, reply, attempt.waits());
        if (ballot.markOf(seat.store.index()) == VOTED) {
          seal();
        }
      }
    } else if (state != State.OVER && op.second().equals(Long.toString(token))) {
      ballot.set(
          seat.store.index(), reply.status() == Status.DONE ? SEALED : UNSEALED, reply.sentAt());
      countSeals();
    }
  }

  @Override
  public void failed(Seat seat, RedisFailure failure, int failures) {
    int server = seat.store.index();
    ballot.noteTrouble(failure);
    if (state == State.VOTING) {
      ballot.set(server, failure.isFinal(attempt.waits(), failures) ? REFUSED : ABSENT);
      countVotes();
    } else if (state == State.SEALING && ballot.markOf(server) == VOTED) {
      attempt.unreachable(failure);
      state = State.OVER;
      if (failure.kind() == Kind.DENIED) {
        attempt.refused(failure);
      } else {
        attempt.lost("a server failed after it had voted");
      }
    } else if (state == State.HELD) {
      attempt.unreachable(failure);
    }
  }

  @Override
  public void left(Seat seat, Seat.Departure departure) {
    departures.add(departure);
    if (departures.areEnough()) {
      ended(token > 0 && departures.showLoss() ? Ending.WAS_LOST : Ending.ENDED);
    }
    if (departures.areComplete()) {
      roster.countLeaving(-1);
    }
  }

  private void countVotes() {
    if (ballot.hasMajority(VOTED)) {
      state = State.SEALING;
      roster.markNotWaiting(this);
      seats.forEach(Seat::cancelAlarm);
      sealTimer = wiring.loop().after(pace.replyTimeout() / 16, this::seekOtherVoters);
      seal();
    } else if (ballot.isBlockedBy(REFUSED)) {
      state = State.OVER;
      attempt.refused(ballot.trouble());
    } else if (ballot.isBlockedBy(ABSENT, REFUSED)) {
      attempt.unreachable(ballot.trouble());
    } else if (ballot.count(BUSY) > 0) {
      decideBusy();
    } else if (ballot.count(QUEUED) > 0 && ballot.hasMajority(VOTED, QUEUED)) {
      roster.markWaiting(this);
      hasPlace = true;
      attempt.confirmed(ballot.majoritySince(VOTED, QUEUED) + pace.validity());
    } else if (!hasPlace && ballot.count(ABSENT, REFUSED) > 0) {
      // Should the rest stay silent, this says more than "no answer".
      attempt.unreachable(ballot.trouble());
    }
  }

  /** One busy server may only be slow to hear of a release, so the rest get a moment to answer. */
  private void decideBusy() {
    if (ballot.isBlockedBy(BUSY) || (ballot.hasMajority(VOTED, BUSY) && ballot.count(OPEN) == 0)) {
      giveUpAsBusy();
    } else if (ballot.hasMajority(VOTED, BUSY)) {
      wiring.loop().after(pace.replyTimeout() / 4, this::giveUpAsBusy);
    }
  }

  private void giveUpAsBusy() {
    if (state == State.VOTING) {
      state = State.OVER;
      attempt.busy();
    }
  }

  /** Writes the token to every voter; a further voter raises it, so all must have it anew. */
  private void seal() {
    ballot.replace(SEALED, VOTED);
    token = Math.max(token, ballot.highestVote());
    roundBeganAt = System.nanoTime();
    seats.forEach(Seat::wake);
  }

  /** A voter may have fallen silent since it voted. */
  private void seekOtherVoters() {
    if (state == State.SEALING) {
      sealIsLate = true;
      seats.forEach(Seat::wake);
    }
  }

  private void countSeals() {
    if (ballot.hasMajority(SEALED)) {
      long since = ballot.majoritySince(SEALED);
      boolean first = state == State.SEALING;
      state = State.HELD;
      if (!mayAdopt && since - roundBeganAt >= 0) {
        mayAdopt = true;
        seats.stream()
            .filter(seat -> ballot.markOf(seat.store.index()) != SEALED)
            .forEach(Seat::wake);
      }
      if (first) {
        Objects.requireNonNull(sealTimer).cancel(false);
        attempt.granted(token, since + pace.validity());
      } else {
        attempt.confirmed(since + pace.validity());
      }
    } else if (state == State.HELD || !ballot.hasMajority(SEALED, VOTED)) {
      state = State.OVER;
      attempt.lost("a majority of the Redis servers no longer has it");
    }
  }
}
