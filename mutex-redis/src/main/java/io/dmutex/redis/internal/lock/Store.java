package io.dmutex.redis.internal.lock;

import io.dmutex.redis.internal.transport.Inbox;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.Wiring;

/**
 * One copy of the locks: a server, a primary with its replicas, or a cluster. Redlock has several.
 *
 * @param index its place among them
 */
record Store(int index, Wiring wiring, Router router, Inbox inbox, Retries retries) {}
