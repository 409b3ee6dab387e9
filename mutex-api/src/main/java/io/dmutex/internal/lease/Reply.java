package io.dmutex.internal.lease;

/**
 * A store's answer to one request.
 *
 * @param number a token or a ticket, as the status says
 * @param pollAfter for a first waiter, the nanoseconds until its lock may be free without a hint;
 *     otherwise 0
 * @param behind for a waiter, the id of the place or hold directly ahead, if that is the same
 *     client's and the store lets a client pass a lock on; otherwise empty
 * @param sentAt a time before the store can have run the request
 * @param state the store's, as it held for this request
 */
public record Reply(
    Status status, long number, long pollAfter, String behind, long sentAt, StoreState state) {}
