package io.dmutex.redis.internal.driver;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Deployment;
import java.util.function.BiFunction;

/**
 * All that is taken from an application's client: where its servers are, and how it connects to
 * one. No command goes through that client, since each library has its own idea of who the primary
 * is, and keeps to it for too long after a failover.
 */
public record Borrowed(
    Deployment deployment, BiFunction<Intervals, DaemonThreads, Driver> drivers) {}
