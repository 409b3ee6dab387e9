package io.dmutex.redis.contract.broken;

import java.util.Map;

/** A mistake that lock libraries make, the cases that must catch it, and what each must say. */
enum Flaw {
  EVERY_ATTEMPT_HAS_ITS_OWN_LOCK(
      Map.of(
          "aHeldLockIsBusyForOtherClients", "Expecting an empty Optional",
          "ofSimultaneousAttemptsOnANewName", "less than or equal to 1")),
  A_HOLD_NEVER_LAPSES(
      Map.of(
          "aHolderWhoseTrafficVanishes", "listener calls before the next grant",
          "aHolderWhoseTrafficArrivesLate", "listener calls before the next grant",
          "aRenewalConfirmedAfterTheLease", "valid a lease after the last reply",
          "aFrozenHolderIsInvalid", "the frozen hold is valid")),
  VALIDITY_COUNTS_FROM_THE_REPLY(
      Map.of("validityCountsFromTheRequest", "to be less than or equal to")),
  TOKENS_STAND_STILL(
      Map.of(
          "tokensArePositiveAndRise", "to be greater than",
          "tokensRiseAfterANameLayUnused", "to be greater than",
          "tokensRiseAfterTheClientsAreReplaced", "to be greater than",
          "tokensRiseAcrossARestart$", "to be greater than",
          "tokensRiseAcrossARestartWithoutData", "to be greater than",
          "contendersTakeTurns$", "the new token")),
  A_WAITER_LOSES_ITS_PLACE(Map.of("waitersAreServedInOrder", "tokens, in order of arrival")),
  A_WAITER_IS_NEVER_WITHDRAWN(
      Map.of(
          "anInterruptedWaitLeavesNothing", "the queue is empty",
          "aCancelledWaitLeavesNothing", "the queue is empty")),
  AN_OUTAGE_PASSES_FOR_BUSY(
      Map.of("refusedConnectionsAreUnavailable", "MutexUnavailableException|not to be null")),
  NAMES_IGNORE_CASE(Map.of("awkwardNamesAreAllDifferentLocks", "A is busy"));

  /** Both are regular expressions: for a case's name, and for its failure. */
  @SuppressWarnings("ImmutableEnumChecker") // From Map.of.
  final Map<String, String> complaintByCase;

  Flaw(Map<String, String> complaintByCase) {
    this.complaintByCase = complaintByCase;
  }
}
