package io.dmutex.internal.lease.sim;

/** A rule that a test takes from the server, to see that the simulation notices. */
enum Flaw {
  NONE(""),
  NO_RESTART_WAIT("too many valid holds"),
  RESTORES_AT_ANY_TIME("token that did not rise|too many valid holds|successor"),
  BREAKING_FREES_AT_ONCE("before a holder was told"),
  A_HAND_OVER_IGNORES_THE_WAITERS_DEADLINE("too many valid holds"),
  A_READER_JOINS_A_WRITER("too many valid holds"),
  ONE_READER_LEAVES_FOR_ALL("too many valid holds"),
  ONE_PERMIT_TOO_MANY("too many valid holds"),
  THE_LARGER_COUNT_WINS("too many valid holds"),
  A_RELEASE_ENDS_THE_MINIMUM("within a minimum hold"),
  A_RENEWAL_RECORDS_NO_MINIMUM("within a minimum hold"),
  RESTORES_WITHOUT_THE_MINIMUM("within a minimum hold"),
  A_WITHDRAWAL_KEEPS_THE_MINIMUM("left something in the store"),
  BREAKING_KEEPS_THE_MINIMUM("outlasted its lease"),
  A_PASS_IS_A_RELEASE("too many valid holds"),
  A_LATE_PASS_TAKES_THE_LOCK_BACK("a hold was lost");

  /** A regular expression for what the referee must report. */
  final String complaint;

  Flaw(String complaint) {
    this.complaint = complaint;
  }
}
