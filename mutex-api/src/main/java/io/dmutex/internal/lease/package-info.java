/**
 * The lease driver: all that a backend needs on top of a store that can queue requests and keep
 * them until a deadline. It retries, renews, follows hints, polls without them, sits out a restart
 * wait and puts forgotten holds back. A backend supplies a {@link
 * io.dmutex.internal.lease.LeaseStore}.
 *
 * <p>All of it runs on one {@link io.dmutex.internal.concurrent.Scheduler}, and so needs no lock.
 */
@NullMarked
package io.dmutex.internal.lease;

import org.jspecify.annotations.NullMarked;
