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
  TOKENS_ARE_COUNTED_ON(CENTRAL, "view/TokenBound", "fence.observe(floor);", ""),
  THE_LEAST_LIMIT_COUNTS(
      CENTRAL, "algorithm/Tally", "countByLimit.firstKey()", "countByLimit.lastKey()"),
  PERMITS_ARE_COUNTED(
      CENTRAL, "algorithm/Tally", "total += by;", "total = Math.max(0, Math.min(1, total + by));"),
  A_RUN_TAKES_TURNS(
      CENTRAL,
      "algorithm/CentralPassing",
      "run != null && run.inside.isEmpty()",
      "run != null && !run.next.isEmpty()"),
  A_WITHDRAWAL_PASSES_NOTHING_ON(
      CENTRAL, "algorithm/CentralPassing", "run.inside.remove(claim.id());", "run.inside.clear();"),
  A_KEPT_HOLD_BEGINS_A_RUN(
      CENTRAL, "algorithm/CentralPassing", "run(claim.name()).inside.add(claim.id());", ""),
  A_RUN_ENTERS_IN_ORDER(
      CENTRAL,
      "algorithm/CentralPassing",
      "run.next.values().iterator().next()",
      "run.next.values().stream().reduce((earlier, later) -> later).orElseThrow()"),
  A_RUN_IS_OF_ONE_MEMBER(
      CENTRAL, "algorithm/CentralQueue", "id.member() == memberOfRun", "memberOfRun != NOBODY"),
  A_RUN_IS_EXCLUSIVE(CENTRAL, "algorithm/CentralQueue", " && limit == Limits.EXCLUSIVE;", ";"),
  A_WRITER_WAITS_FOR_EARLIER_READERS(
      RICART_AGRAWALA,
      "algorithm/RicartAgrawalaSharing",
      "sections.containsKey(claim.name())",
      "false"),
  PERMITS_ENTER_IN_ORDER(
      RICART_AGRAWALA, "algorithm/SharersAhead", "permitsOutsideAndAhead.isEmpty()", "true"),
  KEPT_SHARERS_ARE_ANNOUNCED(
      RICART_AGRAWALA,
      "algorithm/RicartAgrawalaSharing",
      "forEach(this::tellEveryone)",
      "forEach(keep -> note(group.self(), keep))"),
  ENTRIES_GO_AHEAD_OF_THE_TOKEN(
      TOKEN_RING,
      "algorithm/TokenRingSharing",
      "group.send(next(), entered);",
      "group.afterFlush(() -> group.send(next(), entered));"),
  THE_LEADER_ANNOUNCES_KEPT_SHARERS(
      TOKEN_RING, "algorithm/TokenRingSharing", "unannounced.add(keep);", ""),
  A_MINIMUM_OUTLASTS_ITS_RELEASE(
      RICART_AGRAWALA,
      "node/MinimumHolds",
      "state == State.HELD && deadline - environment.now() > 0",
      "false"),
  A_MINIMUM_OUTLASTS_ITS_GUEST(
      CENTRAL, "node/GuestRegistry", "hold.attempt().endKeepingMinHold()", "hold.attempt().end()"),
  A_MINIMUM_IS_RECORDED_BEFORE_ITS_GRANT(
      CENTRAL,
      "node/MinimumHolds",
      "view.barrier().then(() -> report(grant.token()));",
      "report(grant.token());"),
  MINIMUMS_ARE_ADOPTED(TOKEN_RING, "node/MinimumTable", ".forEach(adopt)", ""),
  EVERY_MEMBER_RECORDS_A_MINIMUM(
      RICART_AGRAWALA,
      "node/MinimumTable",
      "links.sendToOthers(new Add(row.grant(), row.deadline() - clock.now()));",
      "");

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

  /**
   * Returns where the search starts. Some removals show in one seed of hundreds, so this saves the
   * build from finding them again; if the seed stops showing it, the search just goes on.
   */
  long firstSeed() {
    return switch (this) {
      case EPOCH_CHECK_ON_MESSAGES -> 481;
      case DRIFT_MARGIN -> 384;
      case THE_QUORUM_LEASE_IS_SHORTENED_BY_A_SUSPENSION -> 388;
      case A_GUESTS_LEASE_IS_SHORTENED_TOO -> 697;
      case ANSWERS_FROM_BEFORE_A_SUSPENSION_ARE_IGNORED -> 3662;
      case A_MINIMUM_OUTLASTS_ITS_GUEST -> 436;
      case A_MINIMUM_IS_RECORDED_BEFORE_ITS_GRANT -> 756;
      default -> 0;
    };
  }
}
