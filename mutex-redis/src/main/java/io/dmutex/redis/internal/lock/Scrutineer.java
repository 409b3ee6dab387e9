package io.dmutex.redis.internal.lock;

import static io.dmutex.redis.internal.lock.Ballot.Mark.ABSENT;
import static io.dmutex.redis.internal.lock.Ballot.Mark.BUSY;
import static io.dmutex.redis.internal.lock.Ballot.Mark.QUEUED;
import static io.dmutex.redis.internal.lock.Ballot.Mark.REFUSED;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.script.Status;
import io.dmutex.redis.internal.transport.Reply;

/** Enters a Redlock server's answer in the ballot, unless that server's vote must not count. */
final class Scrutineer {
  private Scrutineer() {}

  static void record(Ballot ballot, Seat seat, Reply reply, boolean waits) {
    int server = seat.store.index();
    // One that restarted empty may have forgotten a seal that is still valid.
    long tooYoungBy =
        reply.server().upSince() + seat.store.wiring().pace().lease() - reply.sentAt();
    String runId = reply.server().field("run_id").orElse(null);
    if (runId == null) {
      discount(
          ballot, seat, reply, REFUSED, "it denies INFO, which Redlock needs to see a restart");
    } else if (ballot.isAlias(server, runId)) {
      discount(ballot, seat, reply, REFUSED, "it is the same server as another in the list");
    } else if (tooYoungBy > 0) {
      String why = "it has been up for less than a lease, and may have forgotten a hold";
      discount(ballot, seat, reply, waits ? ABSENT : REFUSED, why);
      seat.wakeAfter(tooYoungBy);
    } else if (reply.status() == Status.GRANTED) {
      ballot.vote(server, reply.firstNumber(), reply.sentAt());
    } else if (reply.status() == Status.QUEUED) {
      ballot.set(server, QUEUED, reply.sentAt());
      seat.lookAgainAfter(reply);
    } else {
      ballot.set(server, BUSY);
    }
  }

  private static void discount(
      Ballot ballot, Seat seat, Reply reply, Ballot.Mark mark, String why) {
    ballot.noteTrouble(RedisFailure.of(Kind.REFUSED, reply.server().heading() + why));
    ballot.set(seat.store.index(), mark);
  }
}
