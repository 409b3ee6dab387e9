package io.dmutex.redis.internal.config;

import io.dmutex.internal.config.Address;

/**
 * The way to one server.
 *
 * @param sentinel whether it is a sentinel, which stores no locks
 * @param heading starts a message about this server; empty if there is no other
 * @param certifiedName the host that its certificate must name
 */
public record Endpoint(
    Address address, Login login, boolean sentinel, String heading, String certifiedName) {
  /** Returns the same way, to a server whose certificate has another name. */
  public Endpoint certifiedAs(String name) {
    return new Endpoint(address, login, sentinel, heading, name);
  }

  /** Tells whether the server is on this machine: at a loopback address, or a Unix socket. */
  public boolean isLocal() {
    return address.isLoopback() || (address.port() == 0 && !address.host().isEmpty());
  }
}
