package io.dmutex.peer.internal.net;

import static io.dmutex.peer.internal.view.GroupConfig.GUEST;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.TlsOptions;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.Roster;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a URI says about a group and this process's place in it. */
public final class PeerSettings {
  private static final String[] OPTIONS =
      Stream.concat(
              Stream.of(
                  "self",
                  "listen",
                  "secret",
                  "secret-file",
                  "old-secret",
                  "old-secret-file",
                  "insecure",
                  "mutual-tls"),
              TlsOptions.OPTIONS.stream())
          .toArray(String[]::new);

  private final Scheme scheme;
  private final List<Address> members;
  private final int slot;
  final @Nullable Address listen;
  final Secrets secrets;
  final Tls tls;
  private final boolean insecure;

  /**
   * Reads a URI and the files that it names.
   *
   * @throws IllegalArgumentException if it is bad
   */
  public PeerSettings(MutexUri uri) {
    scheme = Scheme.named(uri.scheme());
    uri.allowOptions(OPTIONS);
    if (uri.user().isPresent() || uri.password().isPresent()) {
      throw new IllegalArgumentException(
          "A group has no user or password; use secret= or secret-file=");
    }
    if (!uri.path().isEmpty()) {
      throw new IllegalArgumentException(
          "A " + scheme + ":// URI has no path; options follow a '?'");
    }
    members = readMembers(uri);
    slot = uri.option("self").map(self -> slotOf(self, members)).orElse(GUEST);
    listen = readListen(uri, isMember() ? members.get(slot) : null);
    secrets = new Secrets(uri);
    tls = Tls.fromUri(uri, isMember(), secrets.isSet());
    insecure = uri.flag("insecure", false);
  }

  /** Returns what this process tells its peers. */
  public GroupConfig config(ClientSettings client) {
    List<Address> list = isMember() ? members : List.of();
    return new GroupConfig(scheme, client.timing().lease(), client.tokenFloor(), list, slot);
  }

  /** Returns the algorithm. */
  public Scheme scheme() {
    return scheme;
  }

  /** Returns the list, sorted so that all members give each other the same slots. */
  public List<Address> members() {
    return members;
  }

  /** Returns a member's place in the list. */
  public int slot() {
    return slot;
  }

  /** Tells a member from a guest. */
  public boolean isMember() {
    return slot != GUEST;
  }

  /** Throws IllegalArgumentException if strangers on other machines could then get in. */
  void checkMayListenOn(InetAddress local) {
    if (!local.isLoopbackAddress() && !secrets.isSet() && !tls.isMutual() && !insecure) {
      throw new IllegalArgumentException(
          "Anyone who reaches "
              + listen
              + " could take and break locks:"
              + " give secret, secret-file or mutual TLS, or say insecure=true");
    }
  }

  private static List<Address> readMembers(MutexUri uri) {
    List<Address> members =
        uri.addresses(Address.PORT_REQUIRED).stream()
            .sorted(Comparator.comparing(Address::host).thenComparingInt(Address::port))
            .toList();
    if (members.size() > Roster.MAX_SIZE) {
      throw new IllegalArgumentException(
          "A group has at most " + Roster.MAX_SIZE + " members; let the other processes be guests");
    }
    for (int i = 1; i < members.size(); i++) {
      if (members.get(i).equals(members.get(i - 1))) {
        throw new IllegalArgumentException("The list names " + members.get(i) + " twice");
      }
    }
    return members;
  }

  private static int slotOf(String text, List<Address> members) {
    Address self = parse("self", text, Address.PORT_REQUIRED);
    if (!members.contains(self)) {
      throw new IllegalArgumentException(
          "self=%s is not in the list %s; write it as the list does"
              .formatted(self, GroupConfig.format(members)));
    }
    return members.indexOf(self);
  }

  private static @Nullable Address readListen(MutexUri uri, @Nullable Address self) {
    if (self != null) {
      return uri.option("listen").map(text -> parse("listen", text, self.port())).orElse(self);
    }
    if (uri.option("listen").isPresent()) {
      throw new IllegalArgumentException("listen needs self: a guest does not listen");
    }
    return null;
  }

  private static Address parse(String option, String text, int defaultPort) {
    try {
      return Address.parse(text, defaultPort);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Bad option " + option + ": " + e.getMessage(), e);
    }
  }
}
