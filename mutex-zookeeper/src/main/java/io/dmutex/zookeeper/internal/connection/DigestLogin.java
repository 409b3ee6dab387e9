package io.dmutex.zookeeper.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.zookeeper.ZooKeeper;

/**
 * The passwords of one handle. Each is an identity of its own to the server, and the handle sends
 * them all on each connection. So after a change it can still delete the nodes that it has.
 */
final class DigestLogin {
  private final Supplier<Optional<String>> credentials;
  private final Set<String> added = new HashSet<>();

  DigestLogin(Supplier<Optional<String>> credentials) {
    this.credentials = credentials;
  }

  /** Adds today's password, if it is new. It may block. */
  synchronized void update(ZooKeeper handle) {
    Optional<String> current = credentials.get();
    if (current.isPresent() && added.add(current.get())) {
      handle.addAuthInfo("digest", current.get().getBytes(UTF_8));
    }
  }
}
