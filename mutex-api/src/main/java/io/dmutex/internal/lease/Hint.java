package io.dmutex.internal.lease;

/**
 * A store's message to one attempt.
 *
 * @param token of a grant, or 0 for no more than "ask again"; negative for a Redlock vote
 * @param ticket which place was granted, since a request that runs twice can make a second
 */
public record Hint(String name, String id, long token, long ticket) {}
