package io.dmutex.redis.internal.transport;

import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.RedisSettings;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.script.Script;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * What all parts of one Redis client share. All state in the transport, topology, admin and redlock
 * packages is touched only by tasks of its scheduler.
 *
 * @param connecting runs what blocks: resolving a name, connecting and logging in
 * @param client the client's id, which names its channel
 * @param tokenFloor the highest that the client has, or has seen on any server
 * @param onGreeting hears what each server says of itself when a connection opens
 */
public record ClientContext(
    Scheduler scheduler,
    Executor connecting,
    Driver driver,
    Deployment deployment,
    RedisSettings settings,
    Intervals intervals,
    Layout layout,
    Script script,
    String client,
    AtomicLong tokenFloor,
    Consumer<ServerInfo> onGreeting) {}
