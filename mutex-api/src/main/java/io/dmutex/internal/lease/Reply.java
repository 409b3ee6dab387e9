package io.dmutex.internal.lease;

/**
 * A store's answer to one request.
 *
 * @param number a token or a ticket, as the status says
 * @param pollAfter for a first waiter, the nanoseconds until its lock may be free without a hint;
 *     otherwise 0
 * @param sentAt a time before the store can have run the request
 * @param state the store's, as it held for this request
 */
public record Reply(Status status, long number, long pollAfter, long sentAt, StoreState state) {}
