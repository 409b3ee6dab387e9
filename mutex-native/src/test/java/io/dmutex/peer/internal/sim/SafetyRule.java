package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.algorithm.Scheme.CENTRAL;
import static io.dmutex.peer.internal.algorithm.Scheme.RICART_AGRAWALA;
import static io.dmutex.peer.internal.algorithm.Scheme.TOKEN_RING;

import io.dmutex.peer.internal.algorithm.Scheme;

/** The rules that safety rests on, and the edit to the source that takes each away. */
enum SafetyRule {
  TIE_BREAK(
      RICART_AGRAWALA,
      "algorithm/RicartAgrawala",
      "EARLIER.compare(first().stamp, theirs) < 0",
      "first().stamp.time() < theirs.time()"),
  MAJORITY(CENTRAL, "view/Roster", "size / 2 + 1", "Math.max(1, size / 2)"),
  VOUCHING_WAIT(CENTRAL, "view/Opening", " && !promises.bindsToAnOutsider(now)", ""),
  WAIT_AFTER_A_RESTART(CENTRAL, "view/Promises", "make(FORGOTTEN, now);", ""),
  EPOCH_CHECK_ON_MESSAGES(RICART_AGRAWALA, "view/Link", "frame.channel() != channel", "false"),
  EPOCH_CHECK_ON_ACKNOWLEDGEMENTS(CENTRAL, "view/Membership", " || ack.view() != viewId()", ""),
  DRIFT_MARGIN(CENTRAL, "view/Lease", "sentAt + promised - drift()", "sentAt + promised"),
  HOLDS_ARE_REPORTED(TOKEN_RING, "node/Member", "claims.handHoldsTo(view.algorithm);", ""),
  GUESTS_ARE_WAITED_FOR(
      CENTRAL,
      "node/Reception",
      "environment.now() + lease.length()",
      "environment.now() + lease.silence()"),
  TOKENS_ARE_COUNTED_ON(CENTRAL, "view/TokenFloor", "fence.observe(floor);", "");

  final Scheme scheme;
  final String file;
  final String code;
  final String without;

  SafetyRule(Scheme scheme, String file, String code, String without) {
    this.scheme = scheme;
    this.file = file;
    this.code = code;
    this.without = without;
  }
}
