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
  EPOCH_CHECK_ON_MESSAGES(
      RICART_AGRAWALA, "view/ReliableLink", "frame.channel() != channel", "false"),
  EPOCH_CHECK_ON_ACKNOWLEDGEMENTS(CENTRAL, "view/Membership", " || ack.view() != viewId()", ""),
  DRIFT_MARGIN(CENTRAL, "view/LeaseTiming", "sentAt + promised - drift()", "sentAt + promised"),
  HOLDS_ARE_REPORTED(TOKEN_RING, "node/Member", "claims.handHoldsTo(view.algorithm);", ""),
  GUESTS_ARE_WAITED_FOR(
      CENTRAL,
      "node/GuestRegistry",
      "environment.now() + lease.length()",
      "environment.now() + lease.silence()"),
  BROKEN_HOLDS_RUN_OUT(CENTRAL, "node/Deadlines", "deadline.getValue() - now <= 0", "true"),
  THE_QUORUM_LEASE_IS_SHORTENED_BY_A_SUSPENSION(
      CENTRAL, "view/QuorumLease", "suspended += gap;", ""),
  A_GUESTS_LEASE_IS_SHORTENED_TOO(CENTRAL, "node/Guest", "session.suspended += gap;", ""),
  ANSWERS_FROM_BEFORE_A_SUSPENSION_ARE_IGNORED(
      CENTRAL, "view/SuspensionWatch", "sentAt - noticedAt <= 0", "false"),
  A_SUSPENSION_FREES_NOTHING(CENTRAL, "view/QuorumLease", "suspended += gap;", "until -= gap;"),
  FOREIGN_MEMBERS_ARE_WAITED_FOR(CENTRAL, "view/Opening", " && foreignMembers.allowVouching()", ""),
  FOREIGN_HOLDS_RUN_OUT(CENTRAL, "view/ForeignMembers", " && environment.now() - clearAt >= 0", ""),
  SILENT_FOREIGN_MEMBERS_ARE_REMEMBERED(
      CENTRAL, "view/ForeignMembers", "if (phase == RUNNING) {", "{"),
  TOKENS_ARE_COUNTED_ON(CENTRAL, "view/TokenBound", "fence.observe(floor);", "");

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
