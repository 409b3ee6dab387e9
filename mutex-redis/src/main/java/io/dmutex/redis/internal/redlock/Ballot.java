package io.dmutex.redis.internal.redlock;

import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.ServerInfo;
import io.dmutex.spi.RestartWaitException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What each of Redlock's servers has last said about one attempt. */
final class Ballot {
  enum Mark {
    /** No answer yet, or one that a request under way may overturn. */
    OPEN,
    VOTED,
    /** Another has this server's vote, and the attempt is queued for it. */
    QUEUED,
    /** The same for an attempt that does not queue. */
    BUSY,
    /** The same, but the other has not sealed the vote, and may yet give it up. */
    CONTESTED,
    /** The server is in its restart wait. */
    PAUSED,
    /** The server failed. */
    ABSENT,
    /** The same, and the attempt will not wait for that to pass. */
    REFUSED,
    /** The server has the hold, with its token. */
    SEALED,
    /** It has not, and said so in this round of renewals. */
    UNSEALED
  }

  private final Mark[] marks;
  private final long[] sentAt;

  /** The server's vote; or while the attempt is queued, a number below that of any vote to come. */
  private final long[] numbers;

  /** The highest vote that a hint has announced since the server's last answer. */
  private final long[] hinted;

  private final boolean[] asking;
  private final @Nullable String[] runIds;
  private final @Nullable RestartWaitException[] waits;
  private @Nullable StoreFailure trouble;

  Ballot(int servers) {
    marks = new Mark[servers];
    sentAt = new long[servers];
    numbers = new long[servers];
    hinted = new long[servers];
    asking = new boolean[servers];
    runIds = new String[servers];
    waits = new RestartWaitException[servers];
    Arrays.fill(marks, Mark.OPEN);
  }

  Mark markOf(int server) {
    return marks[server];
  }

  /** Returns when the request was sent whose answer gave the server its mark. */
  long sentAt(int server) {
    return sentAt[server];
  }

  void set(int server, Mark mark) {
    marks[server] = mark;
  }

  /** Records an answer to a request that was sent at that time. */
  void set(int server, Mark mark, long requestSentAt) {
    marks[server] = mark;
    sentAt[server] = requestSentAt;
  }

  void postpone(int server, RestartWaitException wait) {
    marks[server] = Mark.PAUSED;
    waits[server] = wait;
  }

  /** Returns the wait after which enough servers can vote. Restart waits must be in the way. */
  RestartWaitException decisiveWait() {
    int missing = majority() - (marks.length - count(Mark.PAUSED, Mark.REFUSED));
    return IntStream.range(0, marks.length)
        .filter(server -> marks[server] == Mark.PAUSED)
        .mapToObj(server -> Objects.requireNonNull(waits[server]))
        .sorted(Comparator.comparing(RestartWaitException::timeLeft))
        .skip(missing - 1)
        .findFirst()
        .orElseThrow();
  }

  /** Notes a request for a server's vote. That gives the vote up if an earlier waiter has come. */
  void ask(int server) {
    asking[server] = true;
    marks[server] = marks[server] == Mark.VOTED ? Mark.OPEN : marks[server];
  }

  /**
   * Enters a hint that a server has handed its vote to the attempt, and tells whether that changed
   * its mark. While a request is under way, only the answer can show whether the hint is news.
   */
  boolean enterHint(int server, long vote) {
    hinted[server] = Math.max(hinted[server], vote);
    return !asking[server] && takeHint(server);
  }

  /** The vote keeps the time of the request that confirmed the place, which was before it. */
  private boolean takeHint(int server) {
    boolean isNews = marks[server] == Mark.QUEUED && hinted[server] > numbers[server];
    if (isNews) {
      marks[server] = Mark.VOTED;
      numbers[server] = hinted[server];
    }
    hinted[server] = 0;
    return isNews;
  }

  /** Enters a server's answer to a request for its vote, unless its votes cannot count. */
  void enter(int server, Reply reply) {
    ServerInfo info = ((Answer) reply.state()).server();
    String runId = info.field("run_id").orElse(null);
    if (runId == null) {
      refuse(server, info, "it denies INFO, which Redlock needs to tell its servers apart");
    } else if (isAlias(server, runId)) {
      refuse(server, info, "it is the same server as another in the list");
    } else if (reply.status() == Status.BUSY) {
      set(server, reply.pollAfter() > 0 ? Mark.CONTESTED : Mark.BUSY);
    } else if (reply.status() == Status.QUEUED) {
      set(server, Mark.QUEUED, reply.sentAt());
    } else if (reply.status() == Status.GRANTED) {
      set(server, Mark.VOTED, reply.sentAt());
    } else {
      set(server, Mark.PAUSED);
    }
    numbers[server] = reply.number();
    asking[server] = false;
    takeHint(server);
  }

  private void refuse(int server, ServerInfo info, String why) {
    trouble = new StoreFailure(StoreFailure.Kind.REFUSED, info.heading() + why);
    set(server, Mark.REFUSED);
  }

  /** Notes which process answers for a server, and tells whether it answers for another too. */
  private boolean isAlias(int server, String runId) {
    runIds[server] = null;
    boolean known = Arrays.asList(runIds).contains(runId);
    runIds[server] = known ? null : runId;
    return known;
  }

  void replace(Mark old, Mark mark) {
    Arrays.setAll(marks, server -> marks[server] == old ? mark : marks[server]);
  }

  void noteTrouble(StoreFailure failure) {
    trouble = failure;
  }

  /** Explains why there is no majority. */
  StoreFailure trouble() {
    StoreFailure last = Objects.requireNonNull(trouble);
    String shortage =
        "fewer than " + majority() + " of its " + marks.length + " servers can vote; ";
    return new StoreFailure(last.kind(), shortage + last.getMessage());
  }

  int count(Mark... wanted) {
    int count = 0;
    for (Mark mark : marks) {
      count += Arrays.asList(wanted).contains(mark) ? 1 : 0;
    }
    return count;
  }

  boolean hasMajority(Mark... wanted) {
    return count(wanted) >= majority();
  }

  /** Tells whether so many have these marks that the rest are no majority. */
  boolean isBlockedBy(Mark... wanted) {
    return marks.length - count(wanted) < majority();
  }

  /**
   * Tells whether the attempt should outwait those that contest its votes. If all gave up, nobody
   * would get a free lock. So one stays: the one that has the first of the servers in question.
   */
  boolean mayWinSplit() {
    List<Mark> inQuestion =
        Arrays.stream(marks)
            .filter(mark -> mark == Mark.OPEN || mark == Mark.VOTED || mark == Mark.CONTESTED)
            .toList();
    return inQuestion.size() >= majority() && inQuestion.get(0) != Mark.CONTESTED;
  }

  /** Returns the highest of the votes, each of which is above its server's earlier tokens. */
  long highestVote() {
    long highest = 0;
    for (int server = 0; server < marks.length; server++) {
      highest = marks[server] == Mark.VOTED ? Math.max(highest, numbers[server]) : highest;
    }
    return highest;
  }

  /** Returns the latest time since which a majority has answered so. There must be one. */
  long majoritySince(Mark... wanted) {
    long now = System.nanoTime();
    return IntStream.range(0, marks.length)
        .filter(server -> Arrays.asList(wanted).contains(marks[server]))
        .mapToObj(server -> sentAt[server])
        .sorted(Comparator.comparingLong(time -> now - time))
        .skip(majority() - 1)
        .findFirst()
        .orElseThrow();
  }

  int majority() {
    return marks.length / 2 + 1;
  }
}
