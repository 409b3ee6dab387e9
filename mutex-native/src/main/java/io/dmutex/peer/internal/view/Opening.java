package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import io.dmutex.peer.internal.algorithm.Message;

/**
 * The steps between installing a view and granting in it.
 *
 * <p>When the leader has every {@link Report} and a majority's {@link Vouch}, no outsider has
 * standing, <em>provided that</em> the vouchers are all still in the view: one that has moved on
 * may be acknowledging an outsider again. The round of {@link Prepare} and {@link Confirm} proves
 * that they were.
 */
public final class Opening {
  /** A message of the opening. */
  public sealed interface Step extends Message {}

  /** To the leader: I am in the view, and have told you of my holds. */
  public record Report(long tokenFloor) implements Step {}

  /** To the leader: all my promises to outsiders have run out. */
  public record Vouch(long tokenFloor) implements Step {}

  /** From the leader: tokens will start above this. Are you still here? */
  public record Prepare(long tokenFloor) implements Step {}

  /** To the leader: I am, and I have standing in this view. */
  public record Confirm() implements Step {}

  /** From the leader: ask for locks. */
  public record Open() implements Step {}

  private final Links links;
  private final int majority;
  private final TokenFloor tokens;
  private boolean vouched;
  private boolean owesConfirm;
  private boolean open;

  // The leader's tallies. Links deliver once, so counting is enough.
  private int reports;
  private int vouches;
  private int confirms;
  private boolean prepared;

  Opening(Links links, int majority, TokenFloor tokens) {
    this.links = links;
    this.majority = majority;
    this.tokens = tokens;
  }

  void report() {
    links.send(LEADER, new Report(tokens.read()));
  }

  /** Takes the steps that wait for time to pass or for acknowledgements. */
  void advance(Promises promises, Standing standing, long now) {
    if (!open && !vouched && !promises.bindsToAnOutsider(now)) {
      vouched = true;
      links.send(LEADER, new Vouch(tokens.read()));
    }
    if (owesConfirm && standing.isEarnedInView()) {
      owesConfirm = false;
      links.send(LEADER, new Confirm());
    }
  }

  void receive(Step step) {
    if (step instanceof Report report) {
      reports++;
      tokens.raise(report.tokenFloor());
      prepareIfReady();
    } else if (step instanceof Vouch vouch) {
      vouches++;
      tokens.raise(vouch.tokenFloor());
      prepareIfReady();
    } else if (step instanceof Prepare prepare) {
      tokens.startAbove(prepare.tokenFloor());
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
