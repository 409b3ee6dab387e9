package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import io.dmutex.peer.internal.algorithm.Message;

/**
 * The steps between installing a view and granting in it.
 *
 * <pre>
 * State        A member                              The leader moves on when it has
 * reporting    sends Report, and Vouch when it can   every Report, and a majority's Vouch
 * confirming   has had Prepare; sends Confirm once   every Confirm
 *              it has a quorum lease in this view
 * open         has had Open, and asks for locks
 * </pre>
 *
 * <p>Invariant: when the view opens, no process outside it has a quorum lease. Such a lease rests
 * on a majority's {@link Promises}, and one of that majority is among those that vouched. But a
 * member that vouched and then moved to another view may be making promises to the outsider again.
 * So the leader asks everyone, after the last {@link Vouch}, to {@link Confirm} that they are still
 * here.
 */
public final class Opening {
  /** A message of the opening. */
  public sealed interface Step extends Message {}

  /** To the leader: I am in the view, and have told you of my holds. */
  public record Report(long tokenBound) implements Step {}

  /** To the leader: all my promises to outsiders have run out, and no foreign member has holds. */
  public record Vouch(long tokenBound) implements Step {}

  /** From the leader: tokens will start above this. Are you still here? */
  public record Prepare(long tokenBound) implements Step {}

  /** To the leader: I am, and I have a quorum lease in this view. */
  public record Confirm() implements Step {}

  /** From the leader: ask for locks. */
  public record Open() implements Step {}

  private final ViewLinks links;
  private final int majority;
  private final TokenBound tokens;
  private boolean vouched;
  private boolean owesConfirm;
  private boolean open;
  private long tokenFloor;

  // The leader's tallies. Links deliver once, so counting is enough.
  private int reports;
  private int vouches;
  private int confirms;
  private boolean prepared;

  Opening(ViewLinks links, int majority, TokenBound tokens) {
    this.links = links;
    this.majority = majority;
    this.tokens = tokens;
  }

  long tokenFloor() {
    return tokenFloor;
  }

  void report() {
    links.send(LEADER, new Report(tokens.read()));
  }

  /** Takes the steps that wait for time to pass or for acknowledgements. */
  void advance(
      Promises promises, ForeignMembers foreignMembers, QuorumLease quorumLease, long now) {
    if (!open && !vouched && !promises.bindsToAnOutsider(now) && foreignMembers.allowVouching()) {
      vouched = true;
      links.send(LEADER, new Vouch(tokens.read()));
    }
    if (owesConfirm && quorumLease.isEarnedInView()) {
      owesConfirm = false;
      links.send(LEADER, new Confirm());
    }
  }

  void receive(Step step) {
    if (step instanceof Report report) {
      reports++;
      tokens.raise(report.tokenBound());
      prepareIfReady();
    } else if (step instanceof Vouch vouch) {
      vouches++;
      tokens.raise(vouch.tokenBound());
      prepareIfReady();
    } else if (step instanceof Prepare prepare) {
      tokens.startAbove(prepare.tokenBound());
      tokenFloor = prepare.tokenBound();
      owesConfirm = true;
    } else if (step instanceof Confirm && ++confirms == links.size()) {
      links.sendToAll(new Open());
    } else if (step instanceof Open) {
      open = true;
    }
  }

  private void prepareIfReady() {
    if (!prepared && reports == links.size() && vouches >= majority) {
      prepared = true;
      links.sendToAll(new Prepare(tokens.read()));
    }
  }
}
