package io.dmutex.redis.internal.redlock;

import static io.dmutex.redis.internal.redlock.Ballot.Mark.ABSENT;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.BUSY;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.CONTESTED;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.OPEN;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.PAUSED;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.QUEUED;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.REFUSED;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.SEALED;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.UNSEALED;
import static io.dmutex.redis.internal.redlock.Ballot.Mark.VOTED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.lease.Hint;
import io.dmutex.internal.lease.LeaseAttempt;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.Sender;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.spi.RestartWaitException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An attempt on independent servers. It collects votes from a majority, seals them with a token
 * above all of theirs, and holds the lock for as long as a majority renews the seal.
 *
 * <pre>
 * VOTING ──a majority has voted──▶ SEALING ──a majority has the seal──▶ HELD     each may go to OVER
 * </pre>
 *
 * <p>Invariant: any two majorities share a server, and a server that may have forgotten a seal does
 * not vote until that seal has run out. So two attempts that exclude each other are never HELD and
 * valid together.
 *
 * <p>A release hands each server's vote to its first waiter, with a hint that has the vote's
 * number. The waiter counts that as a vote, and so sends only the seal. This is safe because:
 *
 * <ul>
 *   <li>A hold rests on seals alone, and a server seals only a vote that the attempt has at that
 *       moment. A hint for one that was given up, taken away or lost in a restart can at worst make
 *       the attempt start over. That goes for shared holds too, and whichever release sent the
 *       hint.
 *   <li>A server refuses a token below the number of the vote that it really has, which is above
 *       all that it sealed before. So an outdated number cannot make a token too low.
 *   <li>The hold's lease and its minimum are stored by the seal, and count from then.
 *   <li>A hint counts only on top of the server's latest answer, which must be "queued". That
 *       answer has shown which server it is, and when it last forgot. The vote takes that request's
 *       time, so it is void if the request was sent within a restart wait. If the server has
 *       restarted since, it seals nothing until the place, and a vote for it, have run out.
 *   <li>For a lease after a server's token floor has risen, its hints have no number, so waiters
 *       ask and learn the floor. Every majority has a server that took the last hold's floor.
 * </ul>
 */
final class RedlockAttempt extends LeaseAttempt {
  /**
   * How long a new hold stays with the majority that sealed it. Most end sooner. Spreading those
   * would only hold up their release, and take votes from the next in turn.
   */
  private static final long SPREAD_DELAY = MILLISECONDS.toNanos(25);

  private enum State {
    VOTING,
    SEALING,
    HELD,
    OVER
  }

  private final Redlock redlock;
  private final List<Sender> senders;
  private final Ballot ballot;
  private final Departures departures;

  /** Orders waiters the same way on every server; 0 for an attempt that does not wait. */
  private final long ticket;

  private State state = State.VOTING;
  private long token;

  /** The token floor that the seals have taken to the servers. */
  private long floor;

  private @Nullable Future<?> sealTimer;
  private boolean sealIsLate;
  private boolean hasPlace;
  private long roundBeganAt;

  /** For an attempt that does not wait: whether a waiter or a holder has asked for its vote. */
  private boolean mustGiveWay;

  /** Set only when a majority has confirmed this round, or adoption could undo a break. */
  private boolean mayAdopt;

  RedlockAttempt(Redlock redlock, LeaseDriver driver, LockRequest request, LockListener listener) {
    super(driver, request, listener);
    this.redlock = redlock;
    senders =
        IntStream.range(0, redlock.size()).mapToObj(store -> new Sender(this, store)).toList();
    ballot = new Ballot(redlock.size());
    departures = new Departures(redlock.size(), ballot.majority());
    ticket = request.waits() ? redlock.nextTicket() : 0;
  }

  @Override
  protected void start() {
    roundBeganAt = driver.scheduler().now();
    senders.forEach(Sender::send);
  }

  @Override
  protected void heartbeat(long now) {
    if (!isDue(roundBeganAt, now) || state == State.SEALING) {
      return;
    }
    roundBeganAt = now;
    mayAdopt = false;
    ballot.replace(UNSEALED, OPEN);
    senders.forEach(Sender::sendIfIdle);
  }

  @Override
  protected void poll(int store) {
    senders.get(store).send();
  }

  @Override
  protected void hinted(int store, Hint hint) {
    if (hint.token() < 0) {
      handedVote(store, -hint.token());
    } else if (!request.waits() && state != State.HELD) {
      mustGiveWay = true;
    } else if (hint.ticket() == 0 || (state == State.VOTING && hint.ticket() <= ticket)) {
      // A ticket is that of a waiter who wants the vote, and only an earlier one can have it.
      poll(store);
    }
  }

  private void handedVote(int server, long vote) {
    if (state == State.VOTING && ballot.enterHint(server, vote)) {
      postponeEarlyVotes();
      countVotes();
    } else if (state == State.SEALING && sealIsLate) {
      poll(server);
    }
  }

  @Override
  protected boolean isHeld() {
    return state == State.HELD;
  }

  @Override
  protected void leave() {
    state = State.OVER;
    redlock.leaving.addAndGet(1);
    senders.forEach(Sender::leave);
  }

  @Override
  protected @Nullable StoreRequest nextRequest(Sender sender) {
    int server = sender.store();
    Ballot.Mark mark = ballot.markOf(server);
    if (state == State.VOTING) {
      ballot.ask(server);
      return ask(Redlock.VOTE, ticket, Priority.URGENT);
    }
    if (state == State.SEALING && mark == VOTED) {
      return ask(Redlock.SEAL, token, Priority.URGENT);
    }
    if (state == State.SEALING && sealIsLate && mark != SEALED && mark != UNSEALED) {
      return ask(Redlock.VOTE, ticket, Priority.URGENT);
    }
    if (state == State.HELD && mark == SEALED) {
      return ask(Operation.RENEW, token, Priority.ROUTINE);
    }
    if (state == State.HELD && mayAdopt && mark != UNSEALED) {
      return ask(Redlock.ADOPT, token, Priority.ROUTINE);
    }
    return null;
  }

  @Override
  protected void answered(Sender sender, StoreRequest asked, Reply reply) {
    if (state != State.OVER && reply.status() == Status.BROKEN) {
      state = State.OVER;
      reportBroken();
    } else if (asked.operation().equals(Redlock.VOTE)) {
      if (state == State.VOTING) {
        record(sender, reply);
        countVotes();
      } else if (state == State.SEALING && sealIsLate) {
        int voters = ballot.count(VOTED, SEALED);
        record(sender, reply);
        boolean voted = ballot.markOf(sender.store()) == VOTED;
        if (ballot.count(VOTED, SEALED) < voters + (voted ? 1 : 0)) {
          state = State.OVER;
          listener.lost("a server that had voted turned out to be in its restart wait");
        } else if (voted) {
          seal();
        }
      }
    } else if (state != State.OVER && asked.number() == token) {
      ballot.set(sender.store(), reply.status() == Status.DONE ? SEALED : UNSEALED, reply.sentAt());
      countSeals();
    }
  }

  @Override
  protected void failed(Sender sender, StoreFailure failure, int failures) {
    int server = sender.store();
    ballot.noteTrouble(failure);
    if (state == State.VOTING) {
      ballot.set(server, failure.isFinal(request.waits(), failures) ? REFUSED : ABSENT);
      countVotes();
    } else if (state == State.SEALING && ballot.markOf(server) == VOTED) {
      listener.unreachable(failure);
      state = State.OVER;
      if (failure.kind() == Kind.DENIED) {
        listener.refused(failure);
      } else {
        listener.lost("a server failed after it had voted");
      }
    } else if (state == State.HELD) {
      listener.unreachable(failure);
    }
  }

  @Override
  protected void left(Sender.Departure departure) {
    departures.add(departure);
    if (departures.areEnough()) {
      ended(token > 0 && departures.showLoss() ? Ending.WAS_LOST : Ending.ENDED);
    }
    if (departures.areComplete()) {
      redlock.leaving.addAndGet(-1);
    }
  }

  private void record(Sender sender, Reply reply) {
    ballot.enter(sender.store(), reply);
    Ballot.Mark mark = ballot.markOf(sender.store());
    if (mark == QUEUED) {
      sender.pollAgainAfter(reply);
    } else if (mark == CONTESTED) {
      sender.sendAfter(reply.pollAfter());
    } else if (mark == PAUSED) {
      postpone(sender);
    }
    // This answer may have told of a longer lease than was known when the others voted.
    postponeEarlyVotes();
  }

  /** Voids the votes that may be from within a restart wait. */
  private void postponeEarlyVotes() {
    for (Sender voter : senders) {
      int server = voter.store();
      if ((ballot.markOf(server) == VOTED || ballot.markOf(server) == SEALED)
          && redlock.restartWaitEnd(server) - ballot.sentAt(server) > 0) {
        postpone(voter);
      }
    }
  }

  private void postpone(Sender sender) {
    RestartWaitException wait = redlock.restartWait(sender.store());
    ballot.postpone(sender.store(), wait);
    sender.sendAfter(wait.timeLeft().toNanos());
  }

  /** Returns for how many nanoseconds a majority should yet wait for the other servers' answers. */
  private long graceLeft() {
    long left = 0;
    for (int server = 0; server < senders.size(); server++) {
      if (ballot.count(OPEN) > 0 && ballot.markOf(server) == VOTED) {
        left = Math.max(left, redlock.graceLeft(server));
      }
    }
    return left;
  }

  private void countVotes() {
    if (state != State.VOTING) {
      return;
    }
    long grace = ballot.hasMajority(VOTED) ? graceLeft() : 0;
    if (grace > 0) {
      driver.scheduler().after(grace, this::countVotes);
    } else if (ballot.hasMajority(VOTED)) {
      state = State.SEALING;
      setQueued(false);
      senders.forEach(Sender::cancelTimer);
      sealTimer =
          driver.scheduler().after(driver.intervals().replyTimeout() / 16, this::seekOtherVoters);
      seal();
    } else if (ballot.isBlockedBy(REFUSED)) {
      state = State.OVER;
      listener.refused(ballot.trouble());
    } else if (ballot.isBlockedBy(PAUSED, REFUSED)) {
      listener.unreachable(ballot.decisiveWait());
    } else if (ballot.isBlockedBy(ABSENT, PAUSED, REFUSED)) {
      listener.unreachable(ballot.trouble());
    } else if (ballot.count(BUSY, CONTESTED) > 0) {
      decideBusy();
    } else if (ballot.count(QUEUED) > 0 && ballot.hasMajority(VOTED, QUEUED)) {
      setQueued(true);
      hasPlace = true;
      listener.confirmed(validUntil(ballot.majoritySince(VOTED, QUEUED)));
    } else if (!hasPlace && ballot.count(ABSENT, REFUSED) > 0) {
      // Should the rest stay silent, this says more than "no answer".
      listener.unreachable(ballot.trouble());
    }
  }

  /**
   * One busy server may only be slow to hear of a release, so the rest get a moment to answer. The
   * losers of a split vote get the same moment to leave.
   */
  private void decideBusy() {
    boolean majorityAnswered = ballot.hasMajority(VOTED, BUSY, CONTESTED);
    boolean outvoted =
        ballot.isBlockedBy(BUSY, CONTESTED) || (majorityAnswered && ballot.count(OPEN) == 0);
    if (outvoted && (mustGiveWay || !ballot.mayWinSplit())) {
      giveUpAsBusy();
    } else if (outvoted || majorityAnswered) {
      driver.scheduler().after(driver.intervals().replyTimeout() / 4, this::giveUpAsBusy);
    }
  }

  private void giveUpAsBusy() {
    if (state == State.VOTING) {
      state = State.OVER;
      listener.busy();
    }
  }

  /** Writes the token to every voter; a further voter raises it, so all must have it anew. */
  private void seal() {
    ballot.replace(SEALED, VOTED);
    token = Math.max(token, ballot.highestVote());
    floor = redlock.context.tokenFloor().get();
    roundBeganAt = driver.scheduler().now();
    senders.forEach(Sender::send);
  }

  /** A voter may have fallen silent since it voted. */
  private void seekOtherVoters() {
    if (state == State.SEALING) {
      sealIsLate = true;
      senders.forEach(Sender::send);
    }
  }

  /** Takes the hold to the servers that do not have its seal. */
  private void spread(boolean atOnce) {
    for (Sender sender : senders) {
      if (ballot.markOf(sender.store()) == SEALED) {
        continue;
      }
      if (atOnce) {
        sender.send();
      } else {
        sender.sendAfter(Math.min(SPREAD_DELAY, driver.intervals().heartbeat() / 4));
      }
    }
  }

  private void countSeals() {
    if (ballot.hasMajority(SEALED)) {
      long since = ballot.majoritySince(SEALED);
      boolean first = state == State.SEALING;
      state = State.HELD;
      if (!mayAdopt && since - roundBeganAt >= 0) {
        mayAdopt = true;
        // A minimum outlasts even the shortest hold.
        spread(/* atOnce= */ !first || request.minHoldMillis() > 0);
      }
      if (first) {
        Objects.requireNonNull(sealTimer).cancel(false);
        reportGrant(token, token + floor, validUntil(since));
      } else {
        listener.confirmed(validUntil(since));
      }
    } else if (state == State.HELD || !ballot.hasMajority(SEALED, VOTED)) {
      state = State.OVER;
      listener.lost("a majority of the Redis servers no longer has it");
    }
  }
}
