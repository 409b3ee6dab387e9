package io.dmutex.peer.internal.algorithm;

/** Names a {@link Claim} of any member's. */
record ClaimId(int member, long claim) {}
