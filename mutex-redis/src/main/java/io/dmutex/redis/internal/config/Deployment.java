package io.dmutex.redis.internal.config;

import io.dmutex.internal.config.Address;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Where the servers are, and how to log in to them.
 *
 * @param addresses the servers, or the sentinels or cluster nodes that know them
 * @param master the name by which sentinels know the primary; otherwise empty
 * @param addressMap where to reach a server that announces another address
 */
public record Deployment(
    Shape shape,
    List<Address> addresses,
    Login login,
    String master,
    Login sentinelLogin,
    Map<Address, Address> addressMap) {
  /** Stands for a server to which the application makes the sockets itself. */
  private static final List<Address> UNKNOWN = List.of(new Address("", 0));

  /** The ways to arrange servers. */
  public enum Shape {
    SINGLE("Redis"),
    SENTINEL("Redis Sentinel"),
    CLUSTER("Redis Cluster"),
    REDLOCK("Redlock");

    private final String title;

    Shape(String title) {
      this.title = title;
    }
  }

  /**
   * Describes the servers of a client that the application has set up, whose driver logs in.
   *
   * @param addresses none if the one server's is unknown; a Unix socket is its path and port 0
   */
  public static Deployment borrowed(Shape shape, Collection<Address> addresses, String master) {
    List<Address> distinct = addresses.isEmpty() ? UNKNOWN : addresses.stream().distinct().toList();
    return new Deployment(shape, distinct, Login.NONE, master, Login.NONE, Map.of());
  }

  /** Says where the servers are, for messages. */
  public String describe() {
    return addresses.equals(UNKNOWN)
        ? "the application's " + shape.title
        : addresses.stream()
            .map(address -> address.port() == 0 ? address.host() : address.toString())
            .collect(Collectors.joining(",", shape.title + " at ", ""));
  }

  /** Returns the way to a server that stores locks. */
  public Endpoint server(Address address) {
    return endpoint(address, login, /* sentinel= */ false);
  }

  /** Returns the way to a sentinel. */
  public Endpoint sentinel(Address address) {
    return endpoint(address, sentinelLogin, /* sentinel= */ true);
  }

  private Endpoint endpoint(Address announced, Login presented, boolean sentinel) {
    Address address = addressMap.getOrDefault(announced, announced);
    boolean obvious = shape == Shape.SINGLE || address.port() == 0;
    return new Endpoint(
        address, presented, sentinel, obvious ? "" : address + ": ", address.host());
  }
}
