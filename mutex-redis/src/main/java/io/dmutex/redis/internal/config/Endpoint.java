package io.dmutex.redis.internal.config;

import io.dmutex.spi.Address;

/**
 * The way to one server.
 *
 * @param heading starts a message about this server; empty if there is no other
 */
public record Endpoint(Address address, Login login, String heading) {}
