package io.dmutex.redis.internal.lock;

import io.dmutex.redis.internal.driver.RedisFailure;
import java.util.Arrays;
import java.util.Comparator;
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
    /** The server failed, or is too young to count. */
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
  private final long[] votes;
  private final @Nullable String[] runIds;
  private @Nullable RedisFailure trouble;

  Ballot(int servers) {
    marks = new Mark[servers];
    sentAt = new long[servers];
    votes = new long[servers];
    runIds = new String[servers];
    Arrays.fill(marks, Mark.OPEN);
  }

  Mark markOf(int server) {
    return marks[server];
  }

  void set(int server, Mark mark) {
    marks[server] = mark;
  }

  /** Records an answer to a request that was sent at that time. */
  void set(int server, Mark mark, long requestSentAt) {
    marks[server] = mark;
    sentAt[server] = requestSentAt;
  }

  void vote(int server, long number, long requestSentAt) {
    set(server, Mark.VOTED, requestSentAt);
    votes[server] = number;
  }

  /** Notes which process answers for a server, and tells whether it answers for another too. */
  boolean isAlias(int server, String runId) {
    runIds[server] = null;
    boolean known = Arrays.asList(runIds).contains(runId);
    runIds[server] = known ? null : runId;
    return known;
  }

  void replace(Mark old, Mark mark) {
    Arrays.setAll(marks, server -> marks[server] == old ? mark : marks[server]);
  }

  void noteTrouble(RedisFailure failure) {
    trouble = failure;
  }

  /** Explains why there is no majority. */
  RedisFailure trouble() {
    return Objects.requireNonNull(trouble)
        .between(
            "fewer than " + majority() + " of its " + marks.length + " servers can vote; ", "");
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

  /** Returns the highest of the votes, each of which is above its server's earlier tokens. */
  long highestVote() {
    long highest = 0;
    for (int server = 0; server < marks.length; server++) {
      highest = marks[server] == Mark.VOTED ? Math.max(highest, votes[server]) : highest;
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
