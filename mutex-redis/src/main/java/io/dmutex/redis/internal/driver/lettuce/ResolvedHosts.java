package io.dmutex.redis.internal.driver.lettuce;

import io.dmutex.redis.internal.config.Endpoint;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.SocketAddressResolver;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;

/**
 * Hands Lettuce an address that is already resolved, with the name that TLS is to verify. Left to
 * itself, Lettuce looks a host up on its I/O thread, where a slow name server stalls every
 * connection. A URI has no other place for the two, so its host is {@code NAME/IP}.
 */
final class ResolvedHosts extends SocketAddressResolver {
  /** Looks the server up, and returns the host for its URI. Blocks. */
  static String hostOf(Endpoint endpoint) throws UnknownHostException {
    InetAddress ip = InetAddress.getByName(endpoint.address().host());
    return endpoint.certifiedName() + "/" + ip.getHostAddress();
  }

  @Override
  public SocketAddress resolve(RedisURI uri) {
    String[] parts = uri.getHost().split("/", 2);
    try {
      InetAddress ip = InetAddress.getByName(parts[1]);
      InetAddress named =
          ip instanceof Inet6Address v6 && v6.getScopeId() != 0
              ? Inet6Address.getByAddress(parts[0], ip.getAddress(), v6.getScopeId())
              : InetAddress.getByAddress(parts[0], ip.getAddress());
      return new InetSocketAddress(named, uri.getPort());
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }
}
