package io.dmutex.zookeeper.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.dmutex.spi.Address;
import io.dmutex.spi.MutexUri;
import io.dmutex.zookeeper.internal.format.Layout;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a {@code zookeeper://} URI says about the servers and how to talk to them. */
public final class Ensemble {
  private static final int DEFAULT_PORT = 2181;

  private final List<Address> servers;
  private final String chroot;
  private final Optional<String> credentials;
  private final boolean creatorOnly;
  private final Optional<Tls> tls;

  /**
   * Reads a URI.
   *
   * @throws IllegalArgumentException if it is bad
   */
  public Ensemble(MutexUri uri) {
    if (!uri.scheme().equals("zookeeper")) {
      throw new IllegalArgumentException(
          "The URI must start with zookeeper://, not " + uri.scheme() + "://");
    }
    uri.allowOptions(
        "acl",
        "chroot",
        "password-file",
        "tls",
        "ca-file",
        "cert-file",
        "key-file",
        "verify-hostname");
    servers = uri.addresses(DEFAULT_PORT).stream().distinct().toList();
    chroot = Layout.cleanPath("chroot", uri.option("chroot").orElse(""));
    credentials = credentialsOf(uri);
    creatorOnly = uri.option("acl").map(Ensemble::isCreatorOnly).orElse(credentials.isPresent());
    tls = Tls.from(uri);
  }

  List<Address> servers() {
    return servers;
  }

  String connectString() {
    return servers.stream().map(Address::toString).collect(joining(",")) + chroot;
  }

  Optional<byte[]> digest() {
    return credentials.map(text -> text.getBytes(UTF_8));
  }

  boolean creatorOnly() {
    return creatorOnly;
  }

  Optional<Tls> tls() {
    return tls;
  }

  private static Optional<String> credentialsOf(MutexUri uri) {
    Optional<String> user = uri.user();
    Optional<String> password = uri.password();
    if (user.isPresent() != password.isPresent()) {
      throw new IllegalArgumentException(
          "ZooKeeper needs both a user and a password, as in zookeeper://user:password@host or"
              + " zookeeper://user@host?password-file=FILE");
    }
    if (user.isEmpty()) {
      return Optional.empty();
    }
    if (user.get().contains(":")) {
      throw new IllegalArgumentException("A ZooKeeper user's name cannot hold a colon");
    }
    return Optional.of(user.get() + ":" + password.orElseThrow());
  }

  private static boolean isCreatorOnly(String acl) {
    return switch (acl.toLowerCase(Locale.ROOT)) {
      case "creator" -> true;
      case "open" -> false;
      default -> throw new IllegalArgumentException("acl must be creator or open");
    };
  }
}
