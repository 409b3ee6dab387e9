package io.dmutex.zookeeper.internal.connection;

import static java.util.stream.Collectors.joining;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.RestartWait;
import io.dmutex.internal.config.RotatingSecret;
import io.dmutex.internal.config.TlsOptions;
import io.dmutex.zookeeper.internal.format.Layout;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a {@code zookeeper://} URI says about the servers and how to talk to them. */
public final class Ensemble {
  /** The schemes that can be read, which mean the same. */
  public static final Set<String> SCHEMES = Set.of("zookeeper", "zk");

  private static final int DEFAULT_PORT = 2181;
  private static final List<String> OPTIONS =
      List.of(RestartWait.OPTION, "acl", "chroot", "password-file");

  private final List<Address> servers;
  private final String chroot;
  private final Optional<String> user;
  private final Optional<RotatingSecret> password;
  private final boolean creatorOnly;
  private final Optional<Tls> tls;

  /**
   * Reads a URI.
   *
   * @throws IllegalArgumentException if it is bad
   */
  public Ensemble(MutexUri uri) {
    if (!SCHEMES.contains(uri.scheme())) {
      throw new IllegalArgumentException(
          "The URI must start with zookeeper:// or zk://, not " + uri.scheme() + "://");
    }
    uri.allowOptions(
        Stream.concat(OPTIONS.stream(), TlsOptions.OPTIONS.stream()).toArray(String[]::new));
    servers = uri.addresses(DEFAULT_PORT).stream().distinct().toList();
    chroot = Layout.cleanPath("chroot", uri.option("chroot").orElse(""));
    user = uri.user();
    password = uri.rotatingPassword();
    checkCredentials();
    creatorOnly = uri.option("acl").map(Ensemble::isCreatorOnly).orElse(user.isPresent());
    tls = TlsOptions.from(uri, null).map(Tls::new);
  }

  List<Address> servers() {
    return servers;
  }

  String connectString() {
    return servers.stream().map(Address::toString).collect(joining(",")) + chroot;
  }

  /** Returns {@code user:password} for a new connection. It may block. */
  Optional<String> digest() {
    return password.map(secret -> user.orElseThrow() + ":" + secret.current());
  }

  boolean creatorOnly() {
    return creatorOnly;
  }

  Optional<Tls> tls() {
    return tls;
  }

  private void checkCredentials() {
    if (user.isPresent() != password.isPresent()) {
      throw new IllegalArgumentException(
          "ZooKeeper needs both a user and a password, as in zookeeper://user:password@host or"
              + " zookeeper://user@host?password-file=FILE");
    }
    if (user.orElse("").contains(":")) {
      throw new IllegalArgumentException("A ZooKeeper user's name cannot hold a colon");
    }
  }

  private static boolean isCreatorOnly(String acl) {
    return switch (acl.toLowerCase(Locale.ROOT)) {
      case "creator" -> true;
      case "open" -> false;
      default -> throw new IllegalArgumentException("acl must be creator or open");
    };
  }
}
